package schema

import (
	"slices"
	"strings"
	"time"

	"cuelang.org/go/cue"

	"github.com/mcpform/mcpform/schema/kinds"
)

// maxHookText is the most bytes that a hook's reason or context may have. They
// travel on a command line.
const maxHookText = 4000

func (l *loader) hooks(n *node) []Hook {
	var hooks []Hook
	for _, event := range kinds.Events() {
		for _, item := range n.field(string(event)).items() {
			if item.is(cue.StructKind) {
				hooks = append(hooks, l.hook(event, item))
			}
		}
	}
	return hooks
}

func (l *loader) hook(event Event, n *node) Hook {
	h := Hook{
		Event:    event,
		Matcher:  n.field("matcher").str(),
		Builtin:  Builtin(n.field("builtin").str()),
		Decision: Decision(n.field("decision").str()),
		Reason:   l.prose(n.field("reason")),
		Context:  l.prose(n.field("context")),
		Command:  l.argv(n.field("command")),
		Timeout:  time.Duration(n.field("timeoutMs").integer()) * time.Millisecond,
	}
	l.checkRanges(n.field("matcher"))
	if event.HasTool() && h.Matcher == "" && h.Builtin == "" {
		h.Matcher = "*"
	}
	if words := n.field("command").items(); len(words) > 0 && words[0].is(cue.StringKind) && words[0].text == "" {
		l.fail(words[0], "the program's name is empty; give its name or path")
	}
	l.checkAction(event, n)
	l.checkTools(&h, n)
	return h
}

func (l *loader) prose(n *node) string {
	if size := len(n.str()); size > maxHookText {
		l.fail(n, "%d bytes of text are more than the %d that a hook may carry; shorten it, or print it from a command", size, maxHookText)
	}
	return n.str()
}

// checkAction sees that a hook does one thing, and one that its event allows.
func (l *loader) checkAction(event Event, n *node) {
	actions := []string{"decision", "context", "command"}
	given := slices.DeleteFunc(slices.Clone(actions), func(name string) bool { return n.field(name) == nil })
	switch {
	case len(given) == 0:
		l.fail(n, "the hook does nothing; add one of %s", quoteAll(actions, "or"))
		return
	case len(given) > 1:
		l.fail(n.field(given[1]), "one hook cannot have %s; give each a hook of its own", quoteAll(given, "and"))
		return
	}
	refuse := func(field string, allowed bool, message string) {
		if n.field(field) != nil && !allowed {
			l.fail(n.field(field), "%q %s", field, message)
		}
	}
	refuse("decision", event == PreToolUse, "is only for PreToolUse; move the hook there")
	refuse("context", event.TakesContext(), "is only for SessionStart, UserPromptSubmit and PostToolUse; move the hook to one of them")
	refuse("reason", given[0] == "decision", `explains a "decision"; remove it`)
	refuse("timeoutMs", given[0] == "command", `limits a "command"; remove it`)
}

// checkTools sees that a hook picks its tools in one way, and only where there are any.
func (l *loader) checkTools(h *Hook, n *node) {
	for _, name := range []string{"matcher", "builtin"} {
		if n.field(name) != nil && !h.Event.HasTool() {
			l.fail(n.field(name), "%q picks tools, and %s is not about a tool; remove it", name, h.Event)
		}
	}
	switch builtin, matcher := n.field("builtin"), n.field("matcher"); {
	case builtin != nil && matcher != nil:
		l.fail(builtin, `one hook cannot have "matcher" and "builtin"; give each a hook of its own`)
	case builtin != nil && h.Decision == Allow:
		l.fail(builtin, `a connector may allow only its own tools; remove "builtin", or decide "ask" or "deny"`)
	case strings.HasPrefix(h.Matcher, "mcp__"):
		// A guard that is spelled the host's way would never match.
		l.fail(matcher, "%q has a host's prefix; give the tool's name as its server spells it, such as \"drop_*\"", h.Matcher)
	}
}
