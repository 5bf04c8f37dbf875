package edit

import (
	"bytes"
	"iter"
	"slices"
	"strings"
)

// looseComments lists the comments in n that are inside none of its members.
func (d *Document) looseComments(n *node) []span {
	return commentsAround(d.src, span{n.start, n.end}, slices.Chunk(n.holder().slots, 1))
}

// commentsAround lists the comments in room that are inside none of the runs of slots.
func commentsAround(src []byte, room span, runs iter.Seq[[]*member]) (found []span) {
	pos := room.start
	for run := range runs {
		found = slices.AppendSeq(found, comments(src, pos, run[0].start))
		pos = run[len(run)-1].end
	}
	return slices.AppendSeq(found, comments(src, pos, room.end))
}

// flowPatchable leaves empty brackets to be rewritten whole, which looks better.
func (e *editor) flowPatchable(n *node, want Value) bool {
	return len(n.children()) > 0 && want.size() > 0 || len(e.looseComments(n)) > 0
}

// changeFlow edits a list or object between brackets. Removing what it has
// appended gives back the bytes that were there.
func (e *editor) changeFlow(c *change, style flowStyle) {
	slots := c.node.holder().slots
	gone := map[*member]bool{}
	for _, m := range c.remove {
		for _, s := range m.ownSlots() {
			gone[s] = true
		}
	}
	if len(gone) == len(slots) && len(c.add) == 0 && c.blank != nil {
		done := e.restoreBlank(c)
		if done {
			return
		}
	}
	var last *member // of those that stay
	for i := 0; i < len(slots); i++ {
		if !gone[slots[i]] {
			last = slots[i]
			continue
		}
		first := i
		for i+1 < len(slots) && gone[slots[i+1]] && skip(e.src, slots[i].end, blanks+",") >= slots[i+1].start {
			i++
		}
		e.cutFlow(c.node, first, i, last)
	}
	if len(slots) > 0 {
		style.trailing = slots[len(slots)-1].comma > 0
	}
	appends := len(c.add) > 0 && c.before == nil
	switch {
	case last == nil:
	case last.comma == 0 && appends:
		e.put(last.end, last.end, ",")
	case last.comma > 0 && !appends && !style.trailing:
		e.cut(last.comma, last.comma+1)
	}
	if appends {
		e.appendFlow(c, style, last == nil)
	} else if len(c.add) > 0 {
		e.insertFlow(c, style)
	}
}

// restoreBlank rewrites brackets that lose their last member. It reports
// whether that took the members along.
func (e *editor) restoreBlank(c *change) bool {
	n, loose := c.node, e.looseComments(c.node)
	if *c.blank == "null" && len(loose) == 0 && e.format != TOML {
		e.put(n.start, n.end, "null")
		return true
	}
	if strings.Trim(*c.blank, " \t\r") != "" || e.endsInLineComment(loose) {
		return false
	}
	if len(loose) == 0 {
		e.put(n.start+1, n.end-1, *c.blank)
		return true
	}
	e.put(skipBack(e.src, n.end-1, whitespace), n.end-1, *c.blank)
	return false
}

func (e *editor) endsInLineComment(found []span) bool {
	return len(found) > 0 && !bytes.HasPrefix(e.src[found[len(found)-1].start:], []byte("/*"))
}

// commentAfter reports whether a line comment will be the last thing in n once
// the slots after kept are gone.
func (e *editor) commentAfter(n *node, kept *member) bool {
	loose := e.looseComments(n)
	if !e.endsInLineComment(loose) {
		return false
	}
	pos := loose[len(loose)-1].start
	return kept == nil || pos > kept.start && (pos > kept.comma || n.slots[len(n.slots)-1].comma == 0)
}

// cutFlow removes slots i to j of n, which share a line, with their commas and
// the whitespace on one side. Of the slots before them, kept is the last that stays.
func (e *editor) cutFlow(n *node, i, j int, kept *member) {
	from, to := n.slots[i].start, n.slots[j].end
	if comma := n.slots[j].comma; comma == skip(e.src, to, blanks) {
		to = comma + 1
	} else if comma > 0 {
		e.cut(comma, comma+1)
	}
	lead, next := skipBack(e.src, from, whitespace), skip(e.src, to, blanks)
	ownLine := bytes.Contains(e.src[lead:from], []byte("\n"))
	if ownLine {
		lead = lineEnd(e.src, lead)
	}
	endsLine, closes := breakAfter(e.src, next) > next, next == n.end-1
	switch {
	case ownLine && endsLine:
		e.cut(lead, next)
	case ownLine && closes && e.commentAfter(n, kept):
		e.cut(from, to)
	case !closes && !endsLine && (ownLine || kept == nil):
		e.cut(from, next)
	default:
		e.cut(lead, to)
	}
}

func (e *editor) insertFlow(c *change, style flowStyle) {
	indent, ownLine := ownIndent(e.src, c.before.start)
	separator := "," + style.space
	if ownLine {
		separator = ",\n" + indent
	}
	for _, it := range c.add {
		e.put(c.before.start, c.before.start, style.member(c.node, it, indent, ownLine)+separator)
	}
}

func (e *editor) appendFlow(c *change, style flowStyle, atFront bool) {
	n, closer := c.node, c.node.end-1
	pos := skipBack(e.src, closer, whitespace)
	tail := string(e.src[pos:closer])
	open := strings.Contains(tail, "\n")

	var indent string
	var ownLine bool
	if len(n.slots) > 0 {
		indent, ownLine = ownIndent(e.src, n.slots[len(n.slots)-1].start)
	}
	if !ownLine && (open || len(n.slots) == 0 && style.expand) {
		indent, ownLine = lineIndent(e.src, n.start)+style.unit, true
	}
	lead, separator := style.space, ","+style.space
	switch {
	case ownLine:
		lead, separator = "\n"+indent, ",\n"+indent
	case len(n.slots) == 0:
		lead = style.pad
	case atFront:
		lead, _ = ownIndent(e.src, n.slots[0].start)
	}
	texts := make([]string, len(c.add))
	for i, it := range c.add {
		texts[i] = style.member(n, it, indent, ownLine)
	}
	text := lead + strings.Join(texts, separator)
	if style.trailing && (ownLine || len(n.slots) > 0) {
		text += ","
	}
	switch {
	case open:
		pos = lineEnd(e.src, pos)
		e.put(pos, pos, text)
	case len(n.slots) > 0:
		e.put(pos, pos, text)
	default:
		c.blank = &tail
		e.put(pos, closer, text+strings.TrimSuffix(lead, style.unit))
	}
}
