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
	cfg          Config
	session, cwd string
}

// NewGuards returns the guards of a launcher's command line, which runs in cwd.
// Of cfg they use Exec and Receipts.
func NewGuards(line *cmdline.Serve, cwd string, cfg Config) *Guards {
	// A host does not tell a server its session's id, so each launch counts as a session.
	g := &Guards{cfg: cfg, session: rand.Text(), cwd: cwd}
	for _, guard := range line.Guards {
		h := kinds.Hook{
			Event: kinds.PreToolUse, Matcher: guard.Matcher, Reason: guard.Reason, Command: guard.Command, Timeout: guard.Timeout,
		}
		if guard.Action != cmdline.Run {
			h.Decision = kinds.Decision(guard.Action)
		}
		g.entries = append(g.entries, &entry{&cmdline.Hook{
			Connector: line.Connector, Scope: kinds.Scope(line.Scope), Host: line.Host, Dir: line.GuardDir, Hook: h,
		}})
	}
	return g
}

// Covers reports whether any guard matches the tool.
func (g *Guards) Covers(tool string) bool {
	return slices.ContainsFunc(g.entries, func(s *entry) bool { return cmdline.Match(s.Matcher, tool) })
}

// Hides reports whether the tool is denied whatever its arguments.
func (g *Guards) Hides(tool string) bool { return g.denial(tool) != nil }

func (g *Guards) denial(tool string) *entry {
	for _, s := range g.entries {
		if s.Decision == kinds.Deny && cmdline.Match(s.Matcher, tool) {
			return s
		}
	}
	return nil
}

// Check returns the strictest answer of the guards that match a call. Those that
// have already let it pass as the host's hooks are not run again.
func (g *Guards) Check(ctx context.Context, tool string, arguments []byte) relay.Verdict {
	if s := g.denial(tool); s != nil {
		return relay.Verdict{Refusal: s.explain(s.fixedAnswer())}
	}
	var questions []string
	for _, s := range g.entries {
		if !cmdline.Match(s.Matcher, tool) {
			continue
		}
		switch a := g.consult(ctx, s, tool, arguments); a.Decision {
		case kinds.Deny:
			return relay.Verdict{Refusal: s.explain(a)}
		case kinds.Ask:
			questions = append(questions, s.question(a))
		case kinds.Allow: // the host has approved the call by now
		}
	}
	return relay.Verdict{Question: strings.Join(slices.Compact(questions), " ")}
}

func (g *Guards) consult(ctx context.Context, s *entry, tool string, arguments []byte) answer {
	switch question, found := g.cfg.Receipts.redeem(s, tool, arguments); {
	case found && question == "":
		return answer{}
	case found:
		return answer{Decision: kinds.Ask, Reason: question}
	case len(s.Command) == 0:
		return s.fixedAnswer()
	}
	ctx, cancel := s.withLimit(ctx)
	defer cancel()
	e := &event{
		Version: eventVersion, Event: s.Event, Host: s.Host, Connector: s.Connector,
		Session: g.session, Cwd: g.cwd, Tool: tool, Input: arguments,
	}
	a, err := s.runCommand(ctx, e, "", g.cfg)
	if err != nil {
		return s.failure(err)
	}
	return a
}
