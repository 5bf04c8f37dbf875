package hook

import (
	"slices"
	"strings"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/cmdline"
)

// match is how a call relates to a hook.
type match uint8

const (
	other    match = iota
	possibly       // enough to stop the call, but not to allow it
	surely
)

// match judges a call, and returns the tool's name without the host's additions.
func (h *entry) match(d *hosts.Hooks, p payload) (tool string, m match) {
	name, server, n := p.text(d.Payload.Tool), p.text(d.Payload.Server), &d.Tools
	if h.Builtin != "" {
		return name, possiblyIf(server == "" && slices.Contains(d.Builtins[h.Builtin], name))
	}
	if server != "" && server != h.Connector {
		return "", other
	}
	if exact := p.text(d.Payload.ServerTool); exact != "" && server != "" {
		if cmdline.Match(h.Matcher, exact) {
			return exact, surely
		}
		return "", other
	}
	tool, ours := strings.CutPrefix(name, n.Start(h.Connector))
	if !ours || n.Opaque {
		return "", other
	}

	glob, unmarked := foldGlob(n, h.Matcher), tool
	if n.Mark != nil {
		unmarked = n.Mark.Regexp().ReplaceAllString(tool, "")
	}
	switch {
	case n.Max > 0 && len(name) >= n.Max:
		// Only the start of the name is known, and only the glob's can rule it out.
		known := tool[:max(0, min(len(tool), n.Max-cmdline.LongestMark-len(n.Start(h.Connector))))]
		head := glob[:strings.IndexAny(glob+"*", "*?[")]
		return unmarked, possiblyIf(strings.HasPrefix(known, head) && head != glob || strings.HasPrefix(head, known))
	case !cmdline.Match(glob, tool):
		return unmarked, possiblyIf(cmdline.Match(glob, unmarked))
	case server != "" || n.Joint != "" && !n.Blurs(tool) && !n.Blurs(n.Fold(h.Connector)):
		return unmarked, surely
	}
	return unmarked, possibly
}

func possiblyIf(so bool) match {
	if so {
		return possibly
	}
	return other
}

// foldGlob respells a glob as the host respells the names that it is to match.
func foldGlob(n *hosts.ToolNames, glob string) string {
	var b strings.Builder
	for _, piece := range cmdline.GlobPieces(glob) {
		members := strings.NewReplacer("[", "", "]", "", "-", "").Replace(piece)
		switch {
		case !strings.ContainsAny(piece, "*?["):
			piece = n.Fold(piece)
		case strings.HasPrefix(piece, "[") && !strings.HasPrefix(piece, "[^") && n.Unsafe.Matches(members):
			piece = `[\` + n.Fill + piece[1:]
		}
		b.WriteString(piece)
	}
	return b.String()
}
