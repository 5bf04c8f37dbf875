package edit

import (
	"cmp"
	"slices"
	"strings"
)

// yamlStyle is how far a file indents the maps and the lists under a key.
type yamlStyle struct{ maps, lists int }

func column(src []byte, pos int) int { return pos - lineStart(src, pos) }

func yamlHabits(src []byte, root *node) yamlStyle {
	steps := map[Kind]int{}
	var look func(n *node)
	look = func(n *node) {
		for _, m := range n.slots {
			if m.val.layout != block || !m.val.collection() {
				continue
			}
			if _, seen := steps[m.val.kind]; !seen && n.kind == Object {
				steps[m.val.kind] = max(0, column(src, m.val.slots[0].start)-column(src, m.start))
			}
			look(m.val)
		}
	}
	look(root)
	maps := cmp.Or(steps[Object], 2)
	if lists, seen := steps[List]; seen {
		return yamlStyle{maps, lists}
	}
	return yamlStyle{maps, maps}
}

// patchable says yes to what has a hazard, so that the change is refused with its cause.
func (*yamlSyntax) patchable(e *editor, n *node, want Value) bool {
	return n.layout == block || n.hazard != nil || e.flowPatchable(n, want) && !isNested(&want)
}

func (y *yamlSyntax) replace(e *editor, parent *node, m *member, to item) {
	old, v := m.val, to.Value
	if parent.layout == flow {
		e.put(old.start, old.end, inlineYAML.inline(v))
		return
	}
	style, col := y.style, column(e.src, m.start)
	switch {
	case v.size() == 0 && old.layout == flow && old.start < old.end:
		e.put(old.start, old.end, style.lines(v, col))
	case v.size() == 0 || parent.kind == List:
		e.put(m.keyEnd, old.end, " "+style.lines(v, col+len("- ")))
	default:
		e.cut(m.keyEnd, old.end)
		e.put(m.end, m.end, style.afterKey(v, col))
	}
}

func (y *yamlSyntax) change(e *editor, c *change) {
	switch n := c.node; {
	case len(n.slots) == 0:
		e.fillYAML(c, y.style)
	case n.layout == flow && c.entries:
		e.refuse(&hazard{pos: n.start, what: flowStyleYAML})
	case n.layout == flow:
		e.changeFlow(c, inlineYAML)
	default:
		e.cutBlock(c)
		if len(c.add) > 0 {
			e.addToBlock(c, y.style)
		}
	}
}

// fillYAML writes the first members of what was missing, null or empty.
func (e *editor) fillYAML(c *change, style yamlStyle) {
	n, v := c.node, c.collect().Value
	from, end := n.start, lineEnd(e.src, n.end)
	switch {
	case n.kind == Absent && skipHashes(e.src, n.end) == len(e.src):
		e.appendLines("\n", style.lines(v, 0))
		return
	case n.kind == Absent: // between the markers of a document's start and end
		e.put(end, end, "\n"+style.lines(v, 0))
		return
	case n.owner == nil:
		e.put(n.start, end, style.lines(v, column(e.src, n.start)))
		c.blank = new(string(e.src[from:end]))
		return
	}
	text := style.afterKey(v, column(e.src, n.owner.start))
	if _, ownLine := ownIndent(e.src, from); ownLine {
		from = breakBefore(e.src, lineStart(e.src, from))
		e.put(from, end, text)
	} else {
		from = skipBack(e.src, from, blanks)
		e.cut(from, n.end)
		e.put(end, end, text)
		end = n.end
	}
	c.blank = new(strings.ReplaceAll(string(e.src[from:end]), "\r", ""))
}

// cutBlock removes members. What is left empty must not turn into null unasked.
func (e *editor) cutBlock(c *change) {
	n, remove := c.node, c.remove
	switch first := n.slots[0]; {
	case !c.empties():
	case n.owner == nil && c.blank != nil:
		e.put(first.start, first.end, *c.blank)
		remove = n.slots[1:]
	case n.owner == nil:
	case c.blank == nil:
		e.put(n.owner.keyEnd, n.owner.keyEnd, " "+inlineYAML.inline(Value{Kind: n.kind}))
	case strings.HasPrefix(*c.blank, "\n"):
		pos := breakBefore(e.src, lineStart(e.src, first.start))
		e.put(pos, pos, *c.blank)
	default:
		e.put(n.owner.keyEnd, n.owner.keyEnd, *c.blank)
	}
	for _, m := range remove {
		for _, s := range m.ownSlots() {
			_, ownLine := ownIndent(e.src, s.start)
			switch leads := s == n.slots[0] && (!ownLine || n.owner == nil && !c.entries); {
			case leads && len(remove) == 1 && len(n.slots) > 1 && skip(e.src, s.end, whitespace) == n.slots[1].start:
				e.cut(s.start, n.slots[1].start) // the next takes its place
			case ownLine:
				e.cutSlots([]*member{s}, c.entries)
			default: // it follows a dash
				e.cut(skipBack(e.src, s.start, blanks), s.end)
			}
		}
	}
}

func (e *editor) addToBlock(c *change, style yamlStyle) {
	n, before := c.node, c.before
	col, last := column(e.src, n.slots[0].start), n.slots[len(n.slots)-1]
	text := style.lines(c.collect().Value, col)
	// A line break after a block scalar that ends the file would become part of it.
	isOpen := n.end == len(e.src) && endsInBlockScalar(n) && !slices.Contains(c.remove, last)
	if before == nil && isOpen && (c.entries || n.kind == Object) {
		before = last
	}
	pos := e.pastComments(n.end, col+1)
	if before != nil {
		start := lineStart(e.src, before.start)
		if _, ownLine := ownIndent(e.src, before.start); !ownLine || start == 0 {
			e.put(before.start, before.start, text+newLine(col))
			return
		}
		pos = breakBefore(e.src, start)
	}
	e.put(pos, pos, newLine(col)+text)
}

func endsInBlockScalar(n *node) bool {
	for len(n.slots) > 0 {
		n = n.slots[len(n.slots)-1].val
	}
	return n.layout == block
}

func newLine(col int) string { return "\n" + strings.Repeat(" ", col) }

// lines writes v in block style, starting at column col of a line already begun.
func (s yamlStyle) lines(v Value, col int) string {
	if v.Kind == String {
		return yamlString(v.Text)
	}
	if v.size() == 0 {
		return inlineYAML.inline(v)
	}
	texts := make([]string, 0, v.size())
	for _, it := range v.Items {
		texts = append(texts, "- "+s.lines(it, col+len("- ")))
	}
	for _, f := range v.Fields {
		texts = append(texts, yamlString(f.Key)+":"+s.afterKey(f.Value, col))
	}
	return strings.Join(texts, newLine(col))
}

// afterKey writes v as the value of a key that starts at column col.
func (s yamlStyle) afterKey(v Value, col int) string {
	switch {
	case v.size() == 0:
		return " " + s.lines(v, col)
	case v.Kind == List:
		col += s.lists
	default:
		col += s.maps
	}
	return newLine(col) + s.lines(v, col)
}
