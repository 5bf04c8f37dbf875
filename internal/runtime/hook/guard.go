package hook

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/internal/runtime/relay"
	"github.com/mcpform/mcpform/schema/kinds"
)

// Guards are a connector's guards as the launcher enforces them. A host's hook may
// not run, as before it is trusted, but no call reaches the server past the launcher.
type Guards struct {
	entries      []*entry
	session, cwd string
}

// NewGuards returns the guards of a launcher's command line, which runs in cwd.
// Of cfg they use Exec and Receipts.
func NewGuards(line *cmdline.Serve, cwd string, cfg Config) *Guards {
	// A host does not tell a server its session's id, so each launch counts as a session.
	g := &Guards{session: rand.Text(), cwd: cwd}
	for _, guard := range line.Guards {
		h := &cmdline.Hook{Connector: line.Connector, Scope: kinds.Scope(line.Scope), Host: line.Host, Dir: line.GuardDir}
		h.Event, h.Matcher, h.Reason = kinds.PreToolUse, guard.Matcher, guard.Reason
		h.Command, h.Timeout = guard.Command, guard.Timeout
		if guard.Action != cmdline.Run {
			h.Decision = kinds.Decision(guard.Action)
		}
		g.entries = append(g.entries, &entry{h, cfg})
	}
	return g
}

// Covers reports whether any guard matches the tool.
func (g *Guards) Covers(tool string) bool {
	return slices.ContainsFunc(g.entries, func(h *entry) bool { return cmdline.Match(h.Matcher, tool) })
}

// Hides reports whether the tool is denied whatever its arguments.
func (g *Guards) Hides(tool string) bool { return g.denial(tool) != nil }

func (g *Guards) denial(tool string) *entry {
	for _, h := range g.entries {
		if h.Decision == kinds.Deny && cmdline.Match(h.Matcher, tool) {
			return h
		}
	}
	return nil
}

// Check returns the strictest answer of the guards that match a call. Those that
// have already let it pass as the host's hooks are not run again.
func (g *Guards) Check(ctx context.Context, tool string, arguments []byte) relay.Verdict {
	if h := g.denial(tool); h != nil {
		return relay.Verdict{Refusal: h.explain(h.fixedAnswer())}
	}
	var questions []string
	for _, h := range g.entries {
		if !cmdline.Match(h.Matcher, tool) {
			continue
		}
		a := g.consult(ctx, h, tool, arguments)
		switch a.Decision {
		case kinds.Deny:
			return relay.Verdict{Refusal: h.explain(a)}
		case kinds.Ask:
			questions = append(questions, h.question(a))
		case kinds.Allow: // the host has approved the call by now
		}
	}
	return relay.Verdict{Question: strings.Join(slices.Compact(questions), " ")}
}

func (g *Guards) consult(ctx context.Context, h *entry, tool string, arguments []byte) answer {
	question, found := h.redeemReceipt(tool, arguments)
	switch {
	case found && question == "":
		return answer{}
	case found:
		return answer{Decision: kinds.Ask, Reason: question}
	case len(h.Command) == 0:
		return h.fixedAnswer()
	}
	ctx, cancel := h.withLimit(ctx)
	defer cancel()
	e := h.newEvent(g.session, g.cwd)
	e.Tool, e.Input = tool, arguments
	a, err := h.runCommand(ctx, e, "")
	if err != nil {
		return h.failure(err)
	}
	return a
}
