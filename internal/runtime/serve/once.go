package serve

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"

	"github.com/mcpform/mcpform/internal/tail"

	"github.com/mcpform/mcpform/internal/cmdline"
)

const (
	maxOutput    = 1 << 20
	maxComplaint = 2 << 10
)

// Output runs spec's command to its end, found and started as a server is, and
// returns what it printed. If ctx ends first, it kills the command with all that
// it started. The error for a failure quotes the command's standard error.
func Output(ctx context.Context, spec cmdline.Serve, cfg Config) ([]byte, error) {
	ctx, release := watchHost(ctx)
	defer release()
	complaint := &tail.Buffer{Limit: maxComplaint}
	cfg.Stderr = complaint
	r := newResolver(ctx, spec, cfg)
	output, err := r.output(ctx)
	r.flushLog()
	if err != nil {
		said, _ := complaint.Text()
		return nil, errors.New(strings.TrimSpace(r.stderr.Mask(err.Error()) + "\n" + said))
	}
	return output, nil
}

func (r *resolver) output(ctx context.Context) ([]byte, error) {
	p, err := startProcess(ctx, r)
	if err != nil {
		return nil, err
	}
	defer p.tree.release()
	go func() {
		_, _ = io.Copy(p.stdin, r.cfg.Stdin) // the command need not read it
		closeAll(p.stdin)
	}()
	printed := &tail.Buffer{Limit: maxOutput}
	stdout := follow(p, func(from io.Reader) error {
		_, err := io.Copy(printed, from)
		return err
	})
	name := r.spec.Command[0]
	select {
	case <-p.exited():
	case <-ctx.Done():
		p.tree.signal(syscall.SIGKILL)
		return nil, fmt.Errorf("%q: %w", name, context.Cause(ctx))
	}
	// What it has left running in the background is its own business.
	err = errors.Join(stdout.drain(ctx), p.stderr.drain(ctx))
	code, waitErr := p.result(nil)
	switch output, cut := printed.Text(); {
	case err != nil || waitErr != nil:
		return nil, errors.Join(err, waitErr)
	case code != 0:
		return nil, fmt.Errorf("%q exited with status %d", name, code)
	case cut:
		return nil, fmt.Errorf("%q printed more than the limit of %d MB", name, maxOutput>>20)
	default:
		return []byte(output), nil
	}
}
