package render

import (
	"encoding/json"
	"fmt"

	"github.com/kballard/go-shellquote"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/render/edit"
	"github.com/mcpform/mcpform/schema"
)

// encode spells an entry in a dialect, with the fewest keys that will do. The
// entry must use only what the dialect has.
func encode(d *hosts.Dialect, name string, e *entry) edit.Value {
	b := newFieldWriter()
	form, _ := d.Form(e.transport)
	b.text(d.NameKey, name)
	b.text(d.EchoName, name)
	b.text(d.TypeKey, form.Type)

	words := func() []string { return append([]string{e.command}, e.args...) }
	switch {
	case e.transport != schema.Stdio:
		b.text(form.Key, e.url)
	case d.Shell:
		b.text(form.Key, shellquote.Join(words()...))
	case d.Args == "":
		b.list(form.Key, words())
	default:
		b.text(form.Key, e.command)
		if len(e.args) > 0 || d.AlwaysArgs {
			b.set(d.Args, edit.Strings(e.args))
		}
	}
	b.table(d.Env, e.env)
	b.list(d.Environment.Forward, e.forward)
	b.text(d.Cwd, e.cwd)

	b.table(d.Headers, e.headers)
	b.table(d.EnvHeaders, e.envHeaders)
	b.text(d.BearerEnv, e.bearerEnv)
	if e.oauthOn {
		b.set(d.OAuth.On.Key, constant(d.OAuth.On))
	}
	if e.oauthOff {
		b.set(d.OAuth.Off.Key, constant(d.OAuth.Off))
	}

	b.list(d.Tools.Include, e.include)
	b.list(d.Tools.Exclude, e.exclude)
	if e.timeout > 0 {
		b.set(d.Timeout.Key, edit.Num(float64(e.timeout)/float64(d.Timeout.Unit)))
	}
	if e.disabled || d.Switch.Required {
		b.set(d.Switch.Key, edit.Boolean(e.disabled == d.Switch.Disables))
	}
	return b.value
}

// fieldWriter adds keys to an object, leaving out empty keys and empty values.
type fieldWriter struct{ value edit.Value }

func newFieldWriter() fieldWriter {
	return fieldWriter{edit.Value{Kind: edit.Object, Fields: make([]edit.Field, 0, 4)}}
}

func (b *fieldWriter) set(key hosts.Key, v edit.Value) {
	switch {
	case key == "":
	case key.IsNested() || b.value.Get(string(key)).Kind != edit.Absent:
		b.value = b.value.With(key.Path(), v)
	default:
		b.value.Fields = append(b.value.Fields, edit.Field{Key: string(key), Value: v})
	}
}

func (b *fieldWriter) text(key hosts.Key, s string) {
	if s != "" {
		b.set(key, edit.Str(s))
	}
}

func (b *fieldWriter) list(key hosts.Key, items []string) {
	if len(items) > 0 {
		b.set(key, edit.Strings(items))
	}
}

func (b *fieldWriter) table(key hosts.Key, pairs []pair) {
	if len(pairs) == 0 {
		return
	}
	fields := make([]edit.Field, len(pairs))
	for i, p := range pairs {
		fields[i] = edit.Field{Key: p.name, Value: edit.Str(p.value)}
	}
	b.set(key, edit.Value{Kind: edit.Object, Fields: fields})
}

// constant parses a value of a descriptor, which the tests of hosts have checked.
func constant(c hosts.Const) edit.Value {
	var v edit.Value
	if err := json.Unmarshal([]byte(c.JSON), &v); err != nil {
		panic(fmt.Sprintf("descriptor key %s: %v", c.Key, err))
	}
	return v
}

func constants(list []hosts.Const) []edit.Field {
	var fields []edit.Field
	for _, c := range list {
		fields = append(fields, edit.Field{Key: string(c.Key), Value: constant(c)})
	}
	return fields
}
