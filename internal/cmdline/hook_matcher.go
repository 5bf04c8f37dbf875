package cmdline

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpform/mcpform/hosts"
)

// LongestMark is the most that any host puts at the end of a name that it cuts.
const LongestMark = 13

// Identifies reports whether a hook can tell a connector's tools from others on a host.
func Identifies(d *hosts.Hooks, connector string) bool {
	n := &d.Tools
	cut := n.Max > 0 && d.Payload.ServerTool == nil && len(n.Start(connector)) >= n.Max-LongestMark
	return !n.Opaque && !cut && !n.Respelt.Matches(connector)
}

// Certain reports whether no other server's tool can pass for the connector's,
// which an "allow" depends on.
func Certain(d *hosts.Hooks, connector string) bool {
	return d.Payload.Server != nil || !d.Tools.Blurs(d.Tools.Fold(connector))
}

// Pattern returns the regular expression by which the host picks the calls to
// run the hook for. It may pick more than the hook acts on, but never fewer.
func (h *Hook) Pattern(d *hosts.Hooks) string {
	if h.Builtin != "" {
		return "^(" + strings.Join(d.Builtins[h.Builtin], "|") + ")$"
	}
	n := &d.Tools
	var b strings.Builder
	for _, piece := range GlobPieces(h.Matcher) {
		switch piece[0] {
		case '*':
			b.WriteString(".*")
		case '?', '[':
			b.WriteString(".")
		default:
			b.WriteString(regexp.QuoteMeta(n.Fold(piece)))
		}
	}
	pattern := regexp.QuoteMeta(n.Start(h.Connector)) + b.String()
	if n.Mark != nil && !strings.HasSuffix(h.Matcher, "*") {
		pattern += "(" + strings.TrimSuffix(n.Mark.Regexp().String(), "$") + ")?"
	}
	if n.Max > 0 {
		return fmt.Sprintf("^(%s|.{%d,})$", pattern, n.Max) // a name that was cut
	}
	return "^" + pattern + "$"
}

// GlobPieces splits a glob into its classes and its other characters.
func GlobPieces(glob string) []string {
	var all []string
	for rest := []rune(glob); len(rest) > 0; {
		size := 1
		if rest[0] == '[' {
			size = max(1, slices.Index(rest, ']')+1)
		}
		all, rest = append(all, string(rest[:size])), rest[size:]
	}
	return all
}
