package render

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/render/edit"
	"github.com/mcpform/mcpform/schema"
	"github.com/mcpform/mcpform/schema/ref"
)

// Reading is an entry as a manifest would give it. It may hold literal credentials.
type Reading struct {
	Server schema.Server
	// Secrets holds the commands that the entry's secrets come from.
	Secrets map[string]schema.SecretSource
	// Guarded is set if the entry has the launcher enforce guards, which Server does not hold.
	Guarded bool
	// Problem says why Server is only part of what the entry means. It quotes no value.
	Problem string
}

// entryReader is one entry on its way out of a file.
type entryReader struct {
	*renderer
	Reading
	// args are still in the host's spelling.
	args []string
}

// ReadAsHost reads an entry as its host does, for which the launcher is one more
// command. A variable that the entry only forwards is in Env as a reference.
func ReadAsHost(v edit.Value, t Target, scope schema.Scope) Reading {
	return readEntry(v, t, scope).Reading
}

// Read is the inverse of [Manifest] for one entry. Rendering the result again
// tells whether mcpform would spell it the same way.
func Read(v edit.Value, t Target, scope schema.Scope) Reading {
	r := readEntry(v, t, scope)
	if IsLauncher(r.Server.Args) {
		r.unwrap()
	} else {
		r.foldBearer()
	}
	return r.Reading
}

func readEntry(v edit.Value, t Target, scope schema.Scope) *entryReader {
	e := decode(readingDialect(t.Hosts), v)
	r := &entryReader{renderer: newRenderer(&schema.Manifest{Scope: scope}, t), args: e.args}
	s := &r.Server
	s.Transport, s.Enabled, s.Timeout = e.transport, !e.disabled, e.timeout
	s.Tools = schema.Tools{Include: e.include, Exclude: e.exclude}
	switch {
	case v.Kind == edit.Null:
		r.fail("it is empty, or the file holds its name twice")
	case e.transport == "":
		r.fail("it has no command or URL that the host would use: a built-in, an extension's server, or a broken entry")
	case len(e.invalid) > 0:
		r.fail(fmt.Sprintf("its %s is missing, out of place, or has a value that a manifest cannot give", e.invalid[0].Key))
	}

	s.Command, s.Cwd = r.manifestText("command", e.command, hosts.InCommand), r.manifestText("cwd", e.cwd, hosts.InCwd)
	for _, arg := range e.args {
		s.Args = append(s.Args, r.manifestText("args", arg, hosts.InArgs))
	}
	s.Env = r.manifestPairs("env", e.env, hosts.InEnv)
	for _, name := range e.forward {
		if !hasName(s.Env, name) {
			s.Env = append(s.Env, ref.Pair{Name: name, Value: ref.Var(name)})
		}
	}

	s.URL, s.Headers = r.manifestText("url", e.url, hosts.InURL), r.manifestPairs("headers", e.headers, hosts.InHeaders)
	for _, h := range e.envHeaders {
		s.Headers = append(s.Headers, ref.Pair{Name: h.name, Value: ref.Var(h.value)})
	}
	if e.bearerEnv != "" {
		s.Headers = append(s.Headers, bearerHeader(e.bearerEnv))
	}
	switch {
	case e.oauthOn:
		s.Auth.Type = schema.OAuth
	case e.oauthOff:
		s.Auth.Type = schema.NoAuth
	}
	return r
}

// fail keeps the first problem.
func (r *entryReader) fail(problem string) { r.Problem = cmp.Or(r.Problem, problem) }

// foldBearer gives a header that is only a variable's bearer token its shorter form.
func (r *entryReader) foldBearer() {
	s := &r.Server
	for i, h := range s.Headers {
		if name, ok := bearerVariable(h.Value); ok && h.Name == authorization && s.Auth.Type == "" {
			s.Auth, s.Headers = schema.Auth{Type: schema.BearerEnv, BearerEnvVar: name}, slices.Delete(s.Headers, i, i+1)
			return
		}
	}
}

func (r *entryReader) manifestPairs(key string, pairs []pair, field hosts.Field) []ref.Pair {
	var out []ref.Pair
	for _, p := range pairs {
		out = append(out, ref.Pair{Name: p.name, Value: r.manifestText(key, p.value, field)})
	}
	return out
}

// IsLauncher reports whether the arguments are those of "mcpform serve", under
// whatever name the manifest has it called.
func IsLauncher(args []ref.Text) bool {
	return len(args) > 2 && args[0].String() == "serve" && args[1].String() == "--connector"
}
