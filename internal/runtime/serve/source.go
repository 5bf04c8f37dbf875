package serve

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/mcpform/mcpform/internal/runtime/secrets"
	"github.com/mcpform/mcpform/schema/ref"
)

// sourceDeadline leaves time to unlock a password manager.
const sourceDeadline = time.Minute

// runSource returns what a secret's command prints. The command gets no input,
// which is the host's to the server, and no other secret.
func (r *resolver) runSource(ctx context.Context, words []ref.Text) (string, error) {
	declared, err := r.declared(ctx, false)
	if err != nil {
		return "", err
	}
	p, err := r.find(ctx, words, "", slices.Concat(r.env, declared))
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, sourceDeadline, errors.New("no answer within a minute"))
	defer cancel()
	cmd, err := p.command(ctx)
	if err != nil {
		return "", err
	}
	stdout, stderr := &capped{limit: 2 * secrets.MaxSize}, &capped{limit: 2 * secrets.MaxSize}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	cmd.WaitDelay = grace / 4 // it may leave an agent running that holds the pipes
	err = cmd.Run()
	value, badValue := secrets.ReadValue(&stdout.kept)
	switch {
	case err != nil && ctx.Err() != nil:
		err = context.Cause(ctx)
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		err = badValue
	}
	if err == nil {
		return value, nil
	}
	r.stderr.Hide(value, "***")
	return "", errors.New(strings.TrimSpace(fmt.Sprintf("%q failed: %v; run it in a terminal to see why\n%s", words[0], err, &stderr.kept)))
}

// capped keeps the start of what is written to it.
type capped struct {
	kept  bytes.Buffer
	limit int
}

func (c *capped) Write(p []byte) (int, error) {
	c.kept.Write(p[:min(len(p), c.limit-c.kept.Len())])
	return len(p), nil
}
