package serve

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/internal/environ"
	"github.com/mcpform/mcpform/internal/runtime/hook"
	"github.com/mcpform/mcpform/internal/runtime/process"
	"github.com/mcpform/mcpform/internal/runtime/relay"
	"github.com/mcpform/mcpform/internal/tail"
)

// The most that is kept of a hook's standard output and error.
const (
	maxOutput    = 1 << 20
	maxComplaint = 2 << 10
)

// Hook runs "mcpform hook", whose command is found and started as a server is.
// It returns the exit status.
func Hook(ctx context.Context, args []string, cfg Config) int {
	run := func(ctx context.Context, line *cmdline.Hook, project string, event []byte) ([]byte, error) {
		ctx, release := process.Watch(ctx)
		defer release()
		spec := cmdline.Serve{Connector: line.Connector, Scope: string(line.Scope), Host: line.Host}
		r := newResolver(ctx, spec, cfg)
		// The search starts where the session did: the agent may since have moved
		// into another project, whose scripts are not this one's.
		r.root = sync.OnceValues(func() (string, error) { return r.findManifest(project) })
		return r.runHook(ctx, line, r.env, event)
	}
	return hook.Main(ctx, args, hook.Config{
		Stdin: cfg.Stdin, Stdout: cfg.Stdout, Stderr: cfg.Stderr, Getenv: environ.List(cfg.Environ).Get,
		Exec: run, Receipts: cfg.receipts(),
	})
}

func (cfg Config) receipts() hook.Receipts {
	return hook.Receipts{DataDir: cfg.DataDir, Host: sync.OnceValue(process.HostID)}
}

// guards returns what judges the connector's calls, or nil if nothing does.
func (r *resolver) guards() relay.Guard {
	if len(r.spec.Guards) == 0 {
		return nil
	}
	cwd, _ := os.Getwd() // a command can do without it
	return hook.NewGuards(&r.spec, cwd, hook.Config{Exec: r.runGuard, Receipts: r.cfg.receipts()})
}

// runGuard runs a guard's command with the launcher's own environment, which has none of the secrets.
func (r *resolver) runGuard(ctx context.Context, guard *cmdline.Hook, _ string, event []byte) ([]byte, error) {
	ctx, release := process.Watch(ctx)
	defer release()
	env := r.env
	// A hook would have had all of the host's variables. The login shell's are the nearest to those.
	if host, known := hosts.Find(r.spec.Host); known && host.Dialect.Environment.Passed != nil {
		env = slices.Concat(r.loginEnviron(), r.env)
	}
	return r.runHook(ctx, guard, env, event)
}

// runHook returns what a hook's command prints. It only reads r, since guards run side by side.
func (r *resolver) runHook(ctx context.Context, line *cmdline.Hook, env []string, event []byte) ([]byte, error) {
	complaint := &tail.Buffer{Limit: maxComplaint}
	own := newResolver(ctx, cmdline.Serve{Command: line.Command, Cwd: line.Dir}, Config{Stderr: complaint, Environ: env})
	own.root, own.loginEnviron = r.root, r.loginEnviron
	output, err := own.output(ctx, event)
	if err := own.finish(err); err != nil {
		return nil, withComplaint(err, complaint)
	}
	return output, nil
}

func (r *resolver) output(ctx context.Context, input []byte) ([]byte, error) {
	program, err := r.program(ctx, &r.spec)
	if err != nil {
		return nil, err
	}
	stdout := &tail.Buffer{Limit: maxOutput}
	status, err := program.Run(ctx, input, stdout, r.stderr)
	output, cut := stdout.Text()
	switch {
	case err != nil && ctx.Err() != nil:
		err = fmt.Errorf("%q: %w", program.Name, err)
	case status != 0:
		err = fmt.Errorf("%q exited with status %d", program.Name, status)
	case cut:
		err = fmt.Errorf("%q printed more than the limit of %d MB", program.Name, maxOutput>>20)
	}
	return []byte(output), err
}

// withComplaint adds what a command that has failed wrote to its standard error.
func withComplaint(err error, stderr *tail.Buffer) error {
	complaint, _ := stderr.Text()
	return errors.New(strings.TrimSpace(err.Error() + "\n" + complaint))
}
