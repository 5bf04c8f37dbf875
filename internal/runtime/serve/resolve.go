package serve

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/mcpform/mcpform/internal/environ"

	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/internal/runtime/secrets"
	"github.com/mcpform/mcpform/schema/ref"
)

// resolver gives a Spec's references their values, and tells stderr to hide
// each. It is for one goroutine at a time.
type resolver struct {
	spec   cmdline.Serve
	cfg    Config
	env    environ.List
	stderr *secrets.Masker

	fetched map[string]string
	// loginEnviron asks the user's login shell, once at most.
	loginEnviron func() environ.List
}

func newResolver(ctx context.Context, spec cmdline.Serve, cfg Config) *resolver {
	inherited := inherit(cfg.Environ)
	r := &resolver{
		spec: spec, cfg: cfg, env: inherited, loginEnviron: cfg.loginEnviron,
		stderr: secrets.NewMasker(cfg.Stderr), fetched: map[string]string{},
	}
	if r.loginEnviron == nil {
		r.loginEnviron = sync.OnceValue(func() environ.List { return LoginEnviron(ctx, inherited) })
	}
	for _, name := range spec.ShellEnv {
		if _, set := r.env.Lookup(name); set {
			continue
		}
		if value, set := r.loginEnviron().Lookup(name); set {
			r.env = r.env.With(name, value)
		}
	}
	// A command that fails may quote its key.
	for _, name := range spec.PrivateEnv {
		if value := r.env.Get(name); len(value) >= secrets.MinTelling {
			r.stderr.Hide(value, ref.Var(name).String())
		}
	}
	return r
}

// expand returns t's value. What a reference yields is never expanded again.
func (r *resolver) expand(ctx context.Context, t ref.Text) (string, error) {
	var b strings.Builder
	var errs []error
	for _, part := range t {
		value, err := r.expandPart(ctx, part)
		b.WriteString(value)
		errs = append(errs, err)
	}
	return b.String(), errors.Join(errs...)
}

func (r *resolver) expandPart(ctx context.Context, part ref.Part) (string, error) {
	switch part.Kind {
	case ref.Env:
		return r.variable(part)
	case ref.Secret:
		return r.secret(ctx, part.Value)
	case ref.Home:
		return os.UserHomeDir()
	case ref.Root:
		return r.cfg.Root()
	case ref.Literal:
	}
	return part.Value, nil
}

func (r *resolver) variable(part ref.Part) (string, error) {
	value, set := r.env.Lookup(part.Value)
	switch {
	case value == "" && part.HasDefault:
		return part.Default, nil
	case !set && slices.Contains(r.spec.ShellEnv, part.Value):
		return "", fmt.Errorf("the host does not pass the variable %s on, and your login shell does not set it; export it in your shell's profile", part.Value)
	case !set:
		return "", fmt.Errorf("the environment variable %s is not set; set it where the host is started, or give it a default: ${env:%[1]s:-value}", part.Value)
	case len(value) >= secrets.MinTelling:
		r.stderr.Hide(value, ref.Var(part.Value).String())
	}
	return value, nil
}

// expandWords expands a command line, which other users can read.
func (r *resolver) expandWords(ctx context.Context, words []ref.Text) ([]string, error) {
	values := make([]string, len(words))
	errs := make([]error, len(words))
	for i, word := range words {
		if word.Has(ref.Secret) {
			return nil, fmt.Errorf("%q would show a secret outside the server's environment; pass it with --secret-env", word)
		}
		values[i], errs[i] = r.expand(ctx, word)
	}
	return values, errors.Join(errs...)
}

// inheritedByServer is the launcher's environment, less what is only for the
// commands of secrets and guards, such as a password manager's session key.
func (r *resolver) inheritedByServer() environ.List {
	return slices.DeleteFunc(slices.Clone(r.env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.ContainsFunc(r.spec.PrivateEnv, func(private string) bool { return environ.SameName(private, name) })
	})
}

// declared returns the Spec's variables, with or without those that hold a secret.
func (r *resolver) declared(ctx context.Context, withSecrets bool) (environ.List, error) {
	var env environ.List
	var errs []error
	for _, v := range r.spec.Env {
		if !withSecrets && v.Value.Has(ref.Secret) {
			continue
		}
		value, err := r.expand(ctx, v.Value)
		env, errs = env.With(v.Name, value), append(errs, err)
		if errors.Is(err, secrets.ErrUnavailable) {
			break // the next secret would only wait and say the same
		}
	}
	return env, errors.Join(errs...)
}

// secret returns a secret's value, which is never empty.
func (r *resolver) secret(ctx context.Context, name string) (string, error) {
	if value, ok := r.fetched[name]; ok {
		return value, nil
	}
	var value string
	var err error
	if i := slices.IndexFunc(r.spec.Sources, func(s cmdline.Source) bool { return s.Name == name }); i >= 0 {
		value, err = r.runSource(ctx, r.spec.Sources[i].Command)
	} else {
		value, err = r.stored(ctx, name)
	}
	if err != nil {
		return "", fmt.Errorf("secret %s: %w", name, err)
	}
	r.fetched[name] = value
	r.stderr.Hide(value, ref.Text{{Kind: ref.Secret, Value: name}}.String())
	return value, nil
}

func (r *resolver) stored(ctx context.Context, name string) (string, error) {
	store, err := r.store()
	if err != nil {
		return "", err
	}
	value, err := store.Get(ctx, name)
	if err == nil {
		err = secrets.Check(value)
	} else if !errors.Is(err, secrets.ErrNotFound) {
		return "", err
	}
	if err != nil {
		return "", fmt.Errorf("%w; store it with: mcpform secrets set %s", err, name)
	}
	return value, nil
}

// inherit drops what hosts make of a forwarded variable that is unset. Some leave
// their reference as its value. Gemini makes it empty, which can be told from a
// real value only for those that are forwarded for the launcher's sake.
func inherit(list []string) environ.List {
	ours := slices.Concat(cmdline.OwnVariables, cmdline.KeystoreVariables)
	return slices.DeleteFunc(slices.Clone(list), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return value == "${"+name+"}" || value == "${env:"+name+"}" || value == "" && slices.Contains(ours, name)
	})
}
