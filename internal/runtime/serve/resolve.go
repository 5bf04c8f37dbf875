package serve

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/internal/environ"
	"github.com/mcpform/mcpform/internal/runtime/process"
	"github.com/mcpform/mcpform/internal/runtime/secrets"
	"github.com/mcpform/mcpform/schema/ref"
)

// resolver gives a command line's references their values, and tells stderr to hide
// each. It is for one goroutine at a time.
type resolver struct {
	spec   cmdline.Serve
	cfg    Config
	env    environ.List
	stderr *secrets.Masker

	fetched map[string]string
	// root finds the manifest's folder, and loginEnviron asks the user's login
	// shell. Each does so once at most, and is safe for concurrent use.
	root         func() (string, error)
	loginEnviron func() environ.List
}

// newResolver asks the login shell for the variables that the host has withheld, until ctx ends.
func newResolver(ctx context.Context, spec cmdline.Serve, cfg Config) *resolver {
	inherited := inherit(cfg.Environ)
	r := &resolver{spec: spec, cfg: cfg, env: inherited, stderr: secrets.NewMasker(cfg.Stderr), fetched: map[string]string{}}
	r.root = sync.OnceValues(func() (string, error) { return r.findManifest(".") })
	r.loginEnviron = sync.OnceValue(func() environ.List { return process.LoginEnviron(ctx, inherited) })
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
		r.hideVariable(name)
	}
	return r
}

func (r *resolver) hideVariable(name string) {
	if value := r.env.Get(name); len(value) >= secrets.MinTelling {
		r.stderr.Hide(value, ref.Var(name).String())
	}
}

// finish writes what the masker holds back, unless the host has stopped reading, and masks an error.
func (r *resolver) finish(err error) error {
	flushed := make(chan error, 1)
	go func() { flushed <- r.stderr.Flush() }()
	select {
	case <-flushed: // there is nowhere to report a broken standard error
	case <-time.After(process.Grace / 4):
	}
	if err == nil {
		return nil
	}
	return errors.New(r.stderr.Mask(err.Error()))
}

func (r *resolver) expand(ctx context.Context, t ref.Text) (string, error) {
	return t.Expand(func(part ref.Part) (string, error) {
		switch part.Kind {
		case ref.Secret:
			return r.secret(ctx, part.Value)
		case ref.Home:
			return os.UserHomeDir()
		case ref.Root:
			return r.root()
		default:
			return r.variable(part.Value)
		}
	})
}

func (r *resolver) variable(name string) (string, error) {
	value, set := r.env.Lookup(name)
	switch {
	case !set && slices.Contains(r.spec.ShellEnv, name):
		return "", fmt.Errorf("the host does not pass the variable %s on, and your login shell does not set it; "+
			"export it in your shell's profile", name)
	case !set:
		return "", fmt.Errorf("the environment variable %s is not set; "+
			"set it where the host is started, or give it a default: ${env:%[1]s:-value}", name)
	}
	r.hideVariable(name)
	return value, nil
}

// expandWords expands a command line, which other users can read.
func (r *resolver) expandWords(ctx context.Context, words []ref.Text) ([]string, error) {
	values := make([]string, len(words))
	errs := make([]error, len(words))
	for i, word := range words {
		if word.Has(ref.Secret) {
			return nil, fmt.Errorf("%q would show a secret outside the server's environment; "+
				"pass it with --secret-env", word)
		}
		values[i], errs[i] = r.expand(ctx, word)
	}
	return values, errors.Join(errs...)
}

func withoutSecrets(variables []ref.Pair) []ref.Pair {
	return slices.DeleteFunc(slices.Clone(variables), func(v ref.Pair) bool { return v.Value.Has(ref.Secret) })
}

func (r *resolver) expandEnv(ctx context.Context, variables []ref.Pair) (environ.List, error) {
	var env environ.List
	var errs []error
	for _, v := range variables {
		value, err := r.expand(ctx, v.Value)
		env, errs = env.With(v.Name, value), append(errs, err)
		if errors.Is(err, secrets.ErrUnavailable) {
			break // the next secret would only wait and say the same
		}
	}
	return env, errors.Join(errs...)
}

// inherit drops what hosts make of a forwarded variable that is unset. Some leave
// their reference as its value. Gemini makes it empty, which can be told from a
// real value only for those that are forwarded for the launcher's sake.
func inherit(list environ.List) environ.List {
	ours := slices.Concat(cmdline.OwnVariables, cmdline.KeystoreVariables)
	return list.Without(func(name, value string) bool {
		return value == "${"+name+"}" || value == "${env:"+name+"}" || value == "" && slices.Contains(ours, name)
	})
}
