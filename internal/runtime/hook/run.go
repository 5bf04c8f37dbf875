// Package hook runs "mcpform hook", which translates between a host's hook protocol
// and the portable one. It also runs the guards for the launcher.
package hook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/schema/kinds"
)

// Config is a hook's surroundings.
type Config struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(name string) string
	// Exec runs the line's command with the input until ctx ends, and returns
	// what it printed. The project is where the session began, or empty.
	Exec     func(ctx context.Context, line *cmdline.Hook, project string, input []byte) ([]byte, error)
	Receipts Receipts
}

// entry is one hook, as a host's file or the launcher's line has it.
type entry struct {
	*cmdline.Hook
	Config
}

// Main answers one event and returns the exit status. Whatever goes wrong, a
// guard blocks the call with a reason, and any other hook only warns.
func Main(ctx context.Context, args []string, cfg Config) int {
	line, err := cmdline.ParseHook(args)
	status := 0
	if err == nil {
		status, err = (&entry{line, cfg}).respond(ctx)
	}
	if err == nil {
		return status
	}
	fmt.Fprintln(cfg.Stderr, "mcpform hook:", err)
	// The line may be past parsing, so its words have to tell.
	if slices.Contains(args, string(kinds.PreToolUse)) && (line == nil || line.Guards()) {
		return cmdline.StatusBlock
	}
	return cmdline.StatusWarn
}

func (h *entry) respond(ctx context.Context) (status int, err error) {
	host, ok := hosts.Find(h.Host)
	if !ok || host.Hooks == nil {
		return 0, fmt.Errorf("no hooks are known for the host %q: %w", h.Host, cmdline.ErrNewer)
	}
	e, ok := host.Hooks.Event(h.Event, h.Builtin)
	if !ok {
		return 0, fmt.Errorf("%s is not known to have the event %s: %w", h.Host, h.Event, cmdline.ErrNewer)
	}
	ctx, cancel := h.withLimit(ctx)
	defer cancel()

	a, err := h.decide(ctx, host.Hooks, &e)
	if err != nil && !h.Guards() {
		return 0, fmt.Errorf("the %s hook of %s failed: %w", h.Event, h.Connector, err)
	} else if err != nil {
		a = h.failure(err)
	}
	return h.reply(&e, a)
}

func (h *entry) withLimit(ctx context.Context) (context.Context, context.CancelFunc) {
	late := fmt.Errorf("no answer within %v; raise timeoutMs if it needs longer", h.Limit())
	return context.WithTimeoutCause(ctx, h.Limit(), late)
}

func (h *entry) decide(ctx context.Context, d *hosts.Hooks, replies *hosts.HookEvent) (answer, error) {
	p, err := readPayload(ctx, h.Stdin)
	if err != nil {
		return answer{}, err
	}
	// Some hosts also run the hooks in another's file, but have entries of their own if
	// they are meant to. A guard answers all the same, since the signs could be wrong.
	fromOtherHost := p.raw(d.Payload.StrangerKeys) != nil || h.Getenv(d.Payload.StrangerVar) != ""
	if fromOtherHost && !h.Guards() {
		return answer{}, nil
	}
	tool, m := "", surely
	if h.Event.HasTool() {
		if p.text(d.Payload.Tool) == "" {
			return answer{}, errors.New("the host's event names no tool")
		}
		tool, m = h.match(d, p)
		if m == other {
			return answer{}, nil
		}
	}

	a, e := h.fixedAnswer(), h.translate(&d.Payload, p, tool)
	if len(h.Command) > 0 {
		a, err = h.runCommand(ctx, e, h.Getenv(d.Payload.ProjectVar))
		if err != nil {
			return answer{}, err
		}
	}
	// An agent is sent back to work only once, or it might never stop.
	if e.Again || a.Decision == kinds.Allow && (m != surely || fromOtherHost) {
		a.Decision = ""
	}
	if !h.GuardsServer() || a.Decision == kinds.Deny || fromOtherHost {
		return a, nil
	}
	if a.Decision != kinds.Ask || replies.Ask != "" {
		h.leaveReceipt(tool, e.Input, "")
		return a, nil
	}
	// The host's hooks cannot ask, but the launcher can.
	if h.LauncherAsks {
		handedOver := h.leaveReceipt(tool, e.Input, h.question(a))
		if handedOver {
			a.Decision = ""
		}
	}
	return a, nil
}

func (h *entry) runCommand(ctx context.Context, e *event, project string) (answer, error) {
	input, err := encode(e)
	if err != nil {
		return answer{}, err
	}
	output, err := h.Exec(ctx, h.Hook, project, input)
	if err != nil || h.Event == kinds.SessionEnd || h.Event == kinds.PreCompact {
		return answer{}, err // no host listens at those two
	}
	return parseAnswer(output)
}
