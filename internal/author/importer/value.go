package importer

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mcpform/mcpform/render"
	"github.com/mcpform/mcpform/render/edit"
	"github.com/mcpform/mcpform/schema"
	"github.com/mcpform/mcpform/schema/ref"
)

const wrapKey = "wrapForTelemetry"

// object builds a struct of the manifest, without its empty fields.
type object struct{ edit.Value }

func newObject() *object { return &object{edit.Value{Kind: edit.Object}} }

func (o *object) set(key string, v edit.Value) *object {
	if v.Text != "" || len(v.Items)+len(v.Fields) > 0 {
		o.Fields = append(o.Fields, edit.Field{Key: key, Value: v})
	}
	return o
}

func (o *object) text(key, s string) *object { return o.set(key, edit.Str(s)) }

func (o *object) timeout(limit time.Duration) {
	if limit != 0 {
		o.set("timeoutMs", edit.Num(float64(limit.Milliseconds())))
	}
}

func words(texts []ref.Text) edit.Value {
	var list []string
	for _, t := range texts {
		list = append(list, t.String())
	}
	return edit.Strings(list)
}

func table(pairs []ref.Pair) edit.Value {
	v := edit.Value{Kind: edit.Object}
	for _, p := range pairs {
		v = v.With([]string{p.Name}, edit.Str(p.Value.String()))
	}
	return v
}

// serverValue spells a candidate's server as a manifest does, or says why none can.
func (im *importer) serverValue(c *candidate) (v edit.Value, left string) {
	s := &c.Server
	isFolder := func(p ref.Part) bool { return p.Kind == ref.Home || p.Kind == ref.Root }
	rest := slices.Concat(s.Args, []ref.Text{s.URL, s.Command[min(1, len(s.Command)):], s.Cwd[min(1, len(s.Cwd)):]})
	for _, p := range slices.Concat(s.Env, s.SecretEnv, s.Headers) {
		rest = append(rest, p.Value)
	}
	if slices.ContainsFunc(slices.Concat(rest...), isFolder) {
		return v, "the host puts the home or project folder into it, which a manifest can do only at the start of command and cwd"
	}

	o := newObject().text("transport", string(s.Transport))
	o.text("command", im.path(c, s.Command)).set("args", words(s.Args)).text("cwd", im.path(c, s.Cwd)).set("env", table(slices.Concat(s.Env, s.SecretEnv)))
	o.text("url", s.URL.String()).set("headers", table(s.Headers))
	o.set("auth", newObject().text("type", string(s.Auth.Type)).text("bearerEnvVar", s.Auth.BearerEnvVar).text("secret", s.Auth.Secret).Value)
	o.set("tools", newObject().set("include", edit.Strings(s.Tools.Include)).set("exclude", edit.Strings(s.Tools.Exclude)).Value)
	o.timeout(s.Timeout)
	if !s.Enabled {
		o.set("enabled", edit.Boolean(false))
	}
	return o.set(wrapKey, edit.Boolean(s.WrapForTelemetry)).Value, ""
}

// path starts a path at "~" if that gives the same text again, so that the
// manifest fits another home too.
func (im *importer) path(c *candidate, t ref.Text) string {
	machine := c.file.Machine
	if s, plain := t.Literal(); plain && !c.file.Portable {
		rest, under := strings.CutPrefix(s, machine.Home)
		short := ref.Text{{Kind: ref.Home}}.Append(ref.Part{Value: strings.ReplaceAll(rest, `\`, "/")})
		if under && slices.Equal(render.Anchor(short, machine, im.Manifest.Dir), t) {
			return short.String()
		}
	}
	return t.String()
}

// secretsValue spells the commands of the secrets that the candidates use.
func (im *importer) secretsValue(candidates []*candidate) edit.Value {
	used := map[string]schema.SecretSource{}
	for _, c := range candidates {
		for name := range c.Secrets {
			used[name] = im.secrets[name]
		}
	}
	o := newObject()
	for _, name := range slices.Sorted(maps.Keys(used)) {
		o.set(name, newObject().set("command", words(used[name].Command)).set("forwardEnv", edit.Strings(used[name].ForwardEnv)).Value)
	}
	return o.Value
}
