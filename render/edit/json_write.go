package edit

import (
	"bytes"
	"strings"
)

// jsonHabits returns the style of a file.
func jsonHabits(src []byte, root *node) flowStyle {
	style, members := spacedJSON, root.children()
	if len(members) == 0 {
		return style
	}
	expand := bytes.Contains(src[root.start:root.end], []byte("\n"))
	if !expand && at(src, members[0].val.start-1) == ':' {
		style = compactJSON
	}
	style.expand, style.trailing = expand, members[len(members)-1].comma > 0
	for _, m := range members {
		if indent, ownLine := ownIndent(src, m.start); ownLine {
			style.unit = strings.TrimPrefix(indent, lineIndent(src, root.start))
			break
		}
	}
	return style
}

func (j *jsonSyntax) patchable(e *editor, n *node, want Value) bool { return e.flowPatchable(n, want) }

func (j *jsonSyntax) replace(e *editor, _ *node, m *member, to item) {
	indent, ownLine := ownIndent(e.src, m.start)
	e.put(m.val.start, m.val.end, j.style.value(to, indent, ownLine))
}

func (j *jsonSyntax) change(e *editor, c *change) {
	switch n := c.node; n.kind {
	case Absent:
		e.appendLines("\n", j.style.value(c.collect(), "", true))
	case Null:
		c.blank = new("null")
		e.put(n.start, n.end, j.style.value(c.collect(), lineIndent(e.src, n.start), j.style.expand))
	default:
		e.changeFlow(c, j.style)
	}
}
