package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/internal/runtime/secrets"
	"github.com/mcpform/mcpform/internal/tail"
	"github.com/mcpform/mcpform/schema/ref"
)

// sourceDeadline leaves time to unlock a password manager.
const sourceDeadline = time.Minute

// secret returns a secret's value, which is never empty.
func (r *resolver) secret(ctx context.Context, name string) (value string, err error) {
	if value, ok := r.fetched[name]; ok {
		return value, nil
	}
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
	dir, err := r.cfg.DataDir()
	if err != nil {
		return "", err
	}
	value, status, err := secrets.NewStore(dir).Lookup(ctx, name)
	if status == secrets.Missing {
		err = fmt.Errorf("%w; store it with: mcpform secrets set %s", err, name)
	}
	return value, err
}

// runSource returns what a secret's command prints. The command gets no input,
// which is the host's to the server, and no other secret.
func (r *resolver) runSource(ctx context.Context, words []ref.Text) (string, error) {
	program, err := r.program(ctx, &cmdline.Serve{Command: words, Env: withoutSecrets(r.spec.Env)})
	if err != nil {
		return "", err
	}
	program.MayPrompt = true
	ctx, cancel := context.WithTimeoutCause(ctx, sourceDeadline, errors.New("no answer within a minute"))
	defer cancel()
	stdout, stderr := &tail.Buffer{Limit: 2 * secrets.MaxSize}, &tail.Buffer{Limit: 2 * secrets.MaxSize}
	status, err := program.Run(ctx, nil, stdout, stderr)
	if status != 0 {
		err = fmt.Errorf("exit status %d", status)
	}
	printed, _ := stdout.Text()
	value, badValue := secrets.ReadValue(strings.NewReader(printed))
	if err := cmp.Or(err, badValue); err != nil {
		r.stderr.Hide(value, "***")
		return "", withComplaint(fmt.Errorf("%q failed: %w; run it in a terminal to see why", words[0], err), stderr)
	}
	return value, nil
}
