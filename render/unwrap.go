package render

import (
	"cmp"
	"errors"
	"slices"

	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/schema"
	"github.com/mcpform/mcpform/schema/ref"
)

// unwrap is the inverse of wrap.
func (r *entryReader) unwrap() {
	s := &r.Server
	spec, err := cmdline.ParseServe(r.args[1:])
	if err != nil {
		// The error may quote a value.
		r.fail(`"mcpform serve" refuses its arguments`)
		if errors.Is(err, cmdline.ErrNewer) {
			r.Problem = "a newer mcpform wrote it"
		}
		return
	}

	r.Guarded = len(spec.Guards) > 0
	s.WrapForTelemetry = !spec.NoTelemetry
	s.Timeout = cmp.Or(spec.Timeout, s.Timeout)
	if !spec.Filter.IsZero() {
		s.Tools = schema.Tools(spec.Filter)
	}
	if len(spec.Cwd) > 0 {
		s.Cwd = spec.Cwd
	}
	r.Secrets = map[string]schema.SecretSource{}
	for _, source := range spec.Sources {
		r.Secrets[source.Name] = schema.SecretSource{Command: source.Command}
	}
	r.readPrivate(&spec)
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
	r.dropForwarded(spec.Env)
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
func (r *entryReader) readPrivate(spec *cmdline.Serve) {
	isPrivate := func(v ref.Pair) bool { return slices.Contains(spec.PrivateEnv, v.Name) }
	r.Server.Env = slices.DeleteFunc(r.Server.Env, isPrivate)
	if len(spec.Sources) == 0 {
		return
	}
	var named []string
	for _, source := range spec.Sources {
		named = append(named, variablesIn(source.Command)...)
	}
	first := r.Secrets[spec.Sources[0].Name]
	isNamed := func(name string) bool { return slices.Contains(named, name) }
	first.ForwardEnv = slices.DeleteFunc(slices.Clone(spec.PrivateEnv), isNamed)
	r.Secrets[spec.Sources[0].Name] = first
}

// dropForwarded takes out of env what only passes a variable to the launcher,
// which it finds by rendering the server without any such entry.
func (r *entryReader) dropForwarded(ofLauncher []ref.Pair) {
	s := &r.Server
	own := s.Env[:len(s.Env)-len(ofLauncher)+len(s.SecretEnv)]
	forwards := func(v ref.Pair) bool {
		return len(v.Value) == 1 && v.Value[0].Kind == ref.Env && v.Value[0].Value == v.Name && v.Value[0].Default == ""
	}
	bare := *s
	bare.Enabled, bare.Env = true, slices.Concat(slices.DeleteFunc(slices.Clone(own), forwards), s.Env[len(own):])
	r.manifest.Secrets = r.Secrets
	e := r.writeEntry("any", bare, nil, r.Hosts[0]).entry

	secret := r.firstCommandSecret()
	var kept []ref.Pair
	for _, v := range own {
		switch {
		case forwards(v) && e.hasVariable(v.Name):
		case forwards(v) && secret != "" && (s.Transport != schema.Stdio || v.Value[0].HasDefault):
			// It cannot be the server's: a remote one has no env, and no manifest's
			// text has an empty default that stays in the entry.
			source := r.Secrets[secret]
			source.ForwardEnv = append(source.ForwardEnv, v.Name)
			r.Secrets[secret] = source
		default:
			kept = append(kept, v)
		}
	}
	s.Env = append(kept, s.Env[len(own):]...)
}

// firstCommandSecret returns the first of the server's secrets that comes from a command, if any.
func (r *entryReader) firstCommandSecret() string {
	for _, name := range r.Server.SecretNames() {
		if len(r.Secrets[name].Command) > 0 {
			return name
		}
	}
	return ""
}
