package render

import (
	"slices"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/render/edit"
	"github.com/mcpform/mcpform/schema"
)

func serverSection(readers []*hosts.Host) *Section {
	d := readingDialect(readers)
	container := edit.Container{Path: d.Root, Requires: constants(d.Header)}
	if d.NameKey != "" {
		container.NameOf = func(v edit.Value) string { return v.Get(d.NameKey.Path()...).Text }
	}
	format := edit.Format(writingDialect(readers).Format)
	return &Section{ID: Servers, Format: format, Container: container, Codec: newServerCodec(d)}
}

type serverCodec struct {
	dialect *hosts.Dialect
	// keys are the keys that the dialect models.
	keys []modelledKey
}

type modelledKey struct {
	path []string
	role Role
}

func newServerCodec(d *hosts.Dialect) *serverCodec {
	c := &serverCodec{dialect: d}
	add := func(role Role, keys ...hosts.Key) {
		for _, key := range keys {
			if key != "" {
				c.keys = append(c.keys, modelledKey{key.Path(), role})
			}
		}
	}
	add(Setting, d.NameKey, d.EchoName, d.TypeKey, d.Switch.Key, d.Timeout.Key, d.Tools.Include, d.Tools.Exclude)
	add(Word, d.Args, d.Cwd, d.Environment.Forward, d.EnvHeaders, d.BearerEnv)
	add(Credential, d.Env, d.Headers)
	for _, form := range d.Forms {
		add(Word, form.Key)
	}
	return c
}

func (c *serverCodec) Fingerprint(v edit.Value) string { return decode(c.dialect, v).fingerprint() }

func (c *serverCodec) Role(path []string) Role {
	if len(path) > 1 && path[0] == string(c.dialect.Nested) {
		path = path[1:]
	}
	for _, key := range c.keys {
		if len(path) >= len(key.path) && slices.Equal(path[:len(key.path)], key.path) {
			return key.role
		}
	}
	return Foreign
}

func (c *serverCodec) Merge(live, want edit.Value) edit.Value {
	if live.Kind != edit.Object {
		return want
	}
	d := c.dialect
	merged := live
	if d.Nested != "" && live.Get(d.Nested.Path()...).Kind == edit.Object {
		merged = merged.With(d.Nested.Path(), edit.Value{})
	}
	for _, key := range c.keys {
		if wanted := want.Get(key.path...); !wanted.Equal(merged.Get(key.path...)) {
			merged = merged.With(key.path, wanted)
		}
		if parent := key.path[:len(key.path)-1]; len(parent) > 0 && len(merged.Get(parent...).Fields) == 0 {
			merged = merged.With(parent, edit.Value{})
		}
	}
	// These keys are the host's, unless they hold just what we would write.
	for _, fixed := range []hosts.Const{d.OAuth.On, d.OAuth.Off} {
		path := fixed.Key.Path()
		now, wanted := live.Get(path...), want.Get(path...)
		if fixed.Key != "" && (wanted.Kind != edit.Absent || now.Equal(constant(fixed))) {
			merged = merged.With(path, wanted)
		}
	}
	if len(d.RemoteOnly) > 0 && decode(d, want).transport == schema.Stdio {
		for _, key := range d.RemoteOnly {
			merged = merged.With(key.Path(), edit.Value{})
		}
	}
	return merged
}
