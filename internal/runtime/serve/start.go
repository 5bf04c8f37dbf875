package serve

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/internal/environ"
	"github.com/mcpform/mcpform/internal/runtime/process"
	"github.com/mcpform/mcpform/schema/ref"
)

// server is a local process or a bridge to a remote one.
type server interface {
	io.ReadWriter
	// Exited is closed if the server ends by itself.
	Exited() <-chan struct{}
	// Stop ends the server's input once that is delivered, and by stages the server, delivered or not.
	Stop(ctx context.Context, delivered <-chan struct{})
}

// start fetches the secrets and starts the server, which outlives ctx. It needs
// nothing of the host's input or output.
func (r *resolver) start(ctx context.Context) (server, error) {
	if r.spec.Transport != "" {
		return r.dial(ctx)
	}
	program, err := r.program(ctx, &r.spec)
	if err != nil {
		return nil, err
	}
	if file, ok := r.cfg.Stderr.(*os.File); ok && r.stderr.Idle() {
		return program.Start(file) // with nothing to mask, its log need not pass through us
	}
	return program.Start(r.stderr)
}

// program resolves a line's command. It names every unset variable at once,
// and does so before a secret's command can prompt the user.
func (r *resolver) program(ctx context.Context, line *cmdline.Serve) (process.Program, error) {
	words, wordsErr := r.expandWords(ctx, append([]ref.Text{line.Cwd}, line.Command...))
	_, envErr := r.expandEnv(ctx, withoutSecrets(line.Env))
	if err := errors.Join(wordsErr, envErr); err != nil {
		return process.Program{}, err
	}
	p := process.Program{Name: line.Command[0].String(), Dir: words[0], Args: words[1:]}
	inherited, err := r.inheritedIn(p.Dir, line)
	if err != nil {
		return p, err
	}
	declared, err := r.expandEnv(ctx, line.Env)
	if err != nil {
		return p, err
	}
	p.Env = slices.Concat(inherited, declared)
	_, p.FixedPath = declared.Lookup("PATH")
	return p.Find(r.loginEnviron)
}

// inheritedIn is the launcher's environment for a server in dir, less what is only
// for the commands of secrets and guards, such as a password manager's session key.
func (r *resolver) inheritedIn(dir string, line *cmdline.Serve) (environ.List, error) {
	env := r.env.Without(func(name, _ string) bool {
		return slices.ContainsFunc(line.PrivateEnv, func(other string) bool { return environ.SameName(other, name) })
	})
	if dir == "" {
		return env, nil
	}
	if _, err := os.Stat(dir + string(os.PathSeparator) + "."); err != nil {
		cause := errors.Unwrap(err) // without the path, which may hold a variable's value
		return nil, fmt.Errorf("cannot start in %q: %w; create the folder or change cwd", line.Cwd, cause)
	}
	if env.Get("PWD") == "" {
		return env, nil
	}
	abs, err := filepath.Abs(dir)
	return env.With("PWD", abs), err // some programs trust it over the real folder
}
