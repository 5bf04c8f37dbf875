package render

import (
	"cmp"
	"errors"
	"slices"

	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/render/edit"
	"github.com/mcpform/mcpform/schema"
	"github.com/mcpform/mcpform/schema/ref"
)

// unwrap is the inverse of wrap, and reports whether the entry calls the launcher.
func (b *backwards) unwrap(v edit.Value) bool {
	s := &b.Server
	if !IsLauncher(s.Args) {
		return false
	}
	live := decode(anyReads(b.Hosts), v)
	spec, err := cmdline.ParseServe(live.args[1:])
	if err != nil {
		// The error may quote a value.
		b.fail(`"mcpform serve" refuses its arguments`)
		if errors.Is(err, cmdline.ErrNewer) {
			b.Problem = "a newer mcpform wrote it"
		}
		return true
	}

	b.Guarded = len(spec.Guards) > 0
	s.WrapForTelemetry = !spec.NoTelemetry
	s.Timeout = cmp.Or(spec.Timeout, s.Timeout)
	if !spec.Filter.IsZero() {
		s.Tools = schema.Tools(spec.Filter)
	}
	if len(spec.Cwd) > 0 {
		s.Cwd = spec.Cwd
	}
	b.Secrets = map[string]schema.SecretSource{}
	for _, source := range spec.Sources {
		b.Secrets[source.Name] = schema.SecretSource{Command: source.Command}
	}
	b.readPrivate(&spec)
	s.Command, s.Args = nil, nil
	if spec.Transport == "" {
		s.Command, s.Args = spec.Command[0], spec.Command[1:]
	} else {
		s.Transport, s.URL, s.Headers, s.Auth = schema.Transport(spec.Transport), spec.URL, spec.Headers, authOf(&spec)
	}
	for _, v := range spec.Env {
		if v.Value.Has(ref.Secret) {
			s.SecretEnv = append(s.SecretEnv, v)
		} else {
			s.Env = append(s.Env, v)
		}
	}
	b.dropForwarded(spec.Env)
	return true
}

func authOf(spec *cmdline.Serve) schema.Auth {
	switch {
	case spec.BearerEnv != "":
		return schema.Auth{Type: schema.BearerEnv, BearerEnvVar: spec.BearerEnv}
	case spec.BearerSecret != "":
		return schema.Auth{Type: schema.BearerSecret, Secret: spec.BearerSecret}
	case spec.OAuth:
		return schema.Auth{Type: schema.OAuth}
	}
	return schema.Auth{}
}

// readPrivate gives the first secret's command the private variables that no command names.
func (b *backwards) readPrivate(spec *cmdline.Serve) {
	isPrivate := func(v ref.Pair) bool { return slices.Contains(spec.PrivateEnv, v.Name) }
	b.Server.Env = slices.DeleteFunc(b.Server.Env, isPrivate)
	if len(spec.Sources) == 0 {
		return
	}
	var named []string
	for _, source := range spec.Sources {
		named = append(named, variablesIn(source.Command)...)
	}
	first := b.Secrets[spec.Sources[0].Name]
	first.ForwardEnv = slices.DeleteFunc(slices.Clone(spec.PrivateEnv), func(name string) bool { return slices.Contains(named, name) })
	b.Secrets[spec.Sources[0].Name] = first
}

// dropForwarded takes out of env what only passes a variable to the launcher,
// which it finds by rendering the server without any such entry.
func (b *backwards) dropForwarded(ofLauncher []ref.Pair) {
	s := &b.Server
	own := s.Env[:len(s.Env)-len(ofLauncher)+len(s.SecretEnv)]
	forwards := func(v ref.Pair) bool {
		return len(v.Value) == 1 && v.Value[0].Kind == ref.Env && v.Value[0].Value == v.Name && v.Value[0].Default == ""
	}
	bare := *s
	bare.Enabled, bare.Env = true, slices.Concat(slices.DeleteFunc(slices.Clone(own), forwards), s.Env[len(own):])
	b.manifest.Secrets = b.Secrets
	e := b.connector("any", bare, nil, b.Hosts[0]).entry

	kept := slices.DeleteFunc(slices.Clone(own), func(v ref.Pair) bool {
		passed := slices.Contains(e.forward, v.Name) || slices.ContainsFunc(e.env, func(p pair) bool { return p.name == v.Name })
		return forwards(v) && (passed || b.forSource(v))
	})
	s.Env = slices.Concat(kept, s.Env[len(own):])
}

// forSource gives a secret's command a forwarded variable that cannot be the
// server's: a remote one has no env, and no manifest's text has an empty default
// that stays in the entry.
func (b *backwards) forSource(v ref.Pair) bool {
	names := b.Server.SecretNames()
	i := slices.IndexFunc(names, func(name string) bool { return len(b.Secrets[name].Command) > 0 })
	if i < 0 || b.Server.Transport == schema.Stdio && !v.Value[0].HasDefault {
		return false
	}
	source := b.Secrets[names[i]]
	source.ForwardEnv = append(source.ForwardEnv, v.Name)
	b.Secrets[names[i]] = source
	return true
}
