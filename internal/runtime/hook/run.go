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
type entry struct{ *cmdline.Hook }

// Main answers one event and returns the exit status. Whatever goes wrong, a
// guard blocks the call with a reason, and any other hook only warns.
func Main(ctx context.Context, args []string, cfg Config) int {
	line, err := cmdline.ParseHook(args)
	status := 0
	if err == nil {
		status, err = (&entry{line}).serve(ctx, cfg)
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

func (s *entry) serve(ctx context.Context, cfg Config) (status int, err error) {
	host, ok := hosts.Find(s.Host)
	if !ok || host.Hooks == nil {
		return 0, fmt.Errorf("no hooks are known for the host %q: %w", s.Host, cmdline.ErrNewer)
	}
	e, ok := host.Hooks.Event(s.Event, s.Builtin)
	if !ok {
		return 0, fmt.Errorf("%s is not known to have the event %s: %w", s.Host, s.Event, cmdline.ErrNewer)
	}
	ctx, cancel := s.withLimit(ctx)
	defer cancel()

	a, err := s.decide(ctx, host.Hooks, &e, cfg)
	if err != nil && !s.Guards() {
		return 0, fmt.Errorf("the %s hook of %s failed: %w", s.Event, s.Connector, err)
	} else if err != nil {
		a = s.failure(err)
	}
	return s.reply(&e, a, cfg)
}

func (s *entry) withLimit(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, s.Limit(), fmt.Errorf("no answer within %v; raise timeoutMs if it needs longer", s.Limit()))
}

func (s *entry) decide(ctx context.Context, d *hosts.Hooks, replies *hosts.HookEvent, cfg Config) (answer, error) {
	p, err := readPayload(ctx, cfg.Stdin)
	if err != nil {
		return answer{}, err
	}
	// Another host has entries of its own, if it is meant to. A guard answers all
	// the same, since the signs of a stranger could be wrong.
	stranger := p.raw(d.Payload.StrangerKeys) != nil || cfg.Getenv(d.Payload.StrangerVar) != ""
	if stranger && !s.Guards() {
		return answer{}, nil
	}
	tool, m := "", surely
	if s.Event.HasTool() {
		if p.text(d.Payload.Tool) == "" {
			return answer{}, errors.New("the host's event names no tool")
		}
		if tool, m = s.match(d, p); m == other {
			return answer{}, nil
		}
	}

	a, e := s.fixedAnswer(), s.event(&d.Payload, p, tool)
	if len(s.Command) > 0 {
		if a, err = s.runCommand(ctx, e, cfg.Getenv(d.Payload.ProjectVar), cfg); err != nil {
			return answer{}, err
		}
	}
	// An agent is sent back to work only once, or it might never stop.
	if e.Again || a.Decision == kinds.Allow && (m != surely || stranger) {
		a.Decision = ""
	}
	if !s.GuardsServer() || a.Decision == kinds.Deny || stranger {
		return a, nil
	}
	if a.Decision != kinds.Ask || replies.Ask != "" {
		cfg.Receipts.leave(s, tool, e.Input, "")
		return a, nil
	}
	// The host's hooks cannot ask, but the launcher can.
	if s.LauncherAsks {
		if handedOver := cfg.Receipts.leave(s, tool, e.Input, s.question(a)); handedOver {
			a.Decision = ""
		}
	}
	return a, nil
}

func (s *entry) runCommand(ctx context.Context, e *event, project string, cfg Config) (answer, error) {
	input, err := encode(e)
	if err != nil {
		return answer{}, err
	}
	output, err := cfg.Exec(ctx, s.Hook, project, input)
	if err != nil || s.Event == kinds.SessionEnd || s.Event == kinds.PreCompact {
		return answer{}, err // no host listens at those two
	}
	return parseAnswer(output)
}
