package edit

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
)

// editor collects the splices of one pass over a document.
type editor struct {
	*Document
	splices []splice
	changes []*change
	inFlow  map[*node]*change
	err     error // the first reason to give the pass up
	// leadingBreaks counts the line breaks to drop from the start of the result.
	// A line is cut with the break before it, which the first line does not have.
	leadingBreaks int
}

type splice struct {
	span
	text string
}

// item is a member to write.
type item struct {
	Field
	prefix []string // TOML: dotted keys before Key
	// depth counts the levels of Value down to and including the entries. It is 0
	// for a field of an entry.
	depth int
}

// change is all that happens to the members of one list or object.
type change struct {
	node    *node
	kind    Kind // what node is to be, if it is unset
	remove  []*member
	add     []item
	before  *member // where add goes; nil for the end
	entries bool    // the members are entries, not fields

	// blank is how node was written while it was empty. The syntax sets it when
	// it fills an empty node, and writes it back when it empties one.
	blank *string
}

func (c *change) empties() bool {
	return len(c.add) == 0 && len(c.remove) == len(c.node.children())
}

// collect returns the added items as one list or object.
func (c *change) collect() item {
	all := item{Field: Field{Value: Value{Kind: c.kind}}, depth: 1}
	for _, it := range c.add {
		all.depth = max(all.depth, it.depth+1)
		if c.kind == List {
			all.Value.Items = append(all.Value.Items, it.Value)
		} else {
			all.Value.Fields = append(all.Value.Fields, it.Field)
		}
	}
	return all
}

// edit runs one pass and parses its result.
func (d *Document) edit(pass func(*editor)) (*Document, error) {
	e := &editor{Document: d, inFlow: map[*node]*change{}}
	pass(e)
	for i := 0; i < len(e.changes) && e.err == nil; i++ {
		d.syntax.change(e, e.changes[i])
	}
	if e.err != nil {
		return nil, e.err
	}
	if len(e.splices) == 0 {
		return d, nil
	}
	text, passes := e.result()
	next, err := Parse(d.format, text)
	if fault, ok := errors.AsType[*Error](err); ok {
		return nil, errorAt(d.src, e.splices[0].start, "cannot safely edit the file here: afterwards, %s", fault.Msg)
	}
	if err != nil {
		return nil, err
	}
	next.passes = slices.Concat(d.passes, passes)
	return next, nil
}

// refuse gives the pass up if there is a hazard.
func (e *editor) refuse(h *hazard) {
	if h != nil && e.err == nil {
		e.err = h.refuse(e.src)
	}
}

// commit queues a change. Inner changes must come before outer ones, so that
// text added at one position ends up in the right order.
func (e *editor) commit(c *change) {
	if len(c.add)+len(c.remove) == 0 {
		return
	}
	e.refuse(c.node.hazard)
	for _, m := range c.remove {
		e.refuse(m.val.firstShared())
	}
	e.queue(c)
}

func (e *editor) queue(c *change) {
	if c.node.layout == dotted {
		for i := range c.add {
			c.add[i].prefix = c.node.spread.keys
		}
		c.node = c.node.holder()
	}
	// The commas between one pair of brackets have to be settled together.
	if first := e.inFlow[c.node]; first != nil {
		first.remove = append(first.remove, c.remove...)
		first.add = append(first.add, c.add...)
		return
	}
	if c.node.layout == flow {
		e.inFlow[c.node] = c
	}
	e.changes = append(e.changes, c)
}

// put replaces a range with text, whose line breaks become those found there.
func (e *editor) put(from, to int, text string) {
	if strings.Contains(text, "\n") && e.crlfAt(from) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	e.splices = append(e.splices, splice{span{from, to}, text})
}

func (e *editor) cut(from, to int) { e.put(from, to, "") }

func (e *editor) crlfAt(pos int) bool {
	end := lineEnd(e.src, pos)
	if end == len(e.src) {
		end = breakBefore(e.src, lineStart(e.src, pos))
	}
	return at(e.src, end) == '\r' || at(e.src, pos-1) == '\r'
}

// result applies the splices, and tells what they removed. Ranges that overlap are cut once.
func (e *editor) result() (text []byte, passes [][]removal) {
	slices.SortStableFunc(e.splices, func(a, b splice) int { return cmp.Compare(a.start, b.start) })
	size := len(e.data)
	for _, s := range e.splices {
		size += len(s.text)
	}
	out := append(make([]byte, 0, size), e.data[:e.bom]...)
	pos, removed := 0, make([]removal, len(e.splices))
	for i, s := range e.splices {
		start, end := max(pos, s.start), max(pos, s.end)
		out = append(out, e.src[pos:start]...)
		from := len(out) - e.bom
		out = append(out, s.text...)
		removed[i] = removal{From: from, To: from + len(s.text), Text: e.src[start:max(start, end)]}
		pos = end
	}
	passes = append(passes, removed)
	out = append(out, e.src[pos:]...)
	body := e.bom
	for range e.leadingBreaks {
		body = breakAfter(out, body)
	}
	if body > e.bom {
		passes = append(passes, []removal{{Text: bytes.Clone(out[e.bom:body])}})
	}
	return slices.Delete(out, e.bom, body), passes
}

// cutLines removes whole lines, and one blank line beside them if they are spaced.
// It undoes the insertion of a line break and text at the end of a line.
func (e *editor) cutLines(from, to int, spaced bool) {
	from = skipBack(e.src, from, blanks)
	if from == 0 {
		e.leadingBreaks = 1
		if e.format == TOML { // a blank line follows the first table, or the top-level keys
			e.leadingBreaks = 2
		}
	}
	from = breakBefore(e.src, from)
	if spaced {
		from = breakBefore(e.src, from)
	}
	e.cut(from, to)
}

// cutSlots removes a run of slots from a line-based layout. A comment after an
// entry that is a single key and value stands beside it, not in it, and stays.
func (e *editor) cutSlots(run []*member, entry bool) {
	first, last := run[0], run[len(run)-1]
	if entry && first == last && first.val != nil {
		if comment := skip(e.src, first.val.end, blanks); comment < first.end {
			e.cut(first.start, comment)
			return
		}
	}
	e.cutLines(first.start, last.end, first.val == nil)
}

// appendLines adds text at the end of the document, which keeps its final line
// break or its lack of one.
func (e *editor) appendLines(separator, text string) {
	if len(e.src) == 0 {
		e.put(0, 0, text+"\n")
		return
	}
	end := breakBefore(e.src, len(e.src))
	e.put(end, end, separator+text)
}

// pastComments moves from the end of a line over the comment lines that follow
// it and have at least the given indentation.
func (e *editor) pastComments(pos, indent int) int {
	for {
		start := breakAfter(e.src, pos)
		first := skip(e.src, start, blanks)
		if at(e.src, first) != '#' || first-start < indent {
			return pos
		}
		pos = lineEnd(e.src, first)
	}
}

// alter makes m, a member of c.node that differs from to.Value, mean that, touching as little as it can.
func (e *editor) alter(c *change, m *member, to item) {
	switch n := m.val; {
	case c.node.hazard != nil:
		e.refuse(c.node.hazard)
	case n.kind == List && to.Value.Kind == List && e.syntax.patchable(e, n, to.Value):
		e.patchList(n, to.Value.Items)
	case n.kind == Object && to.Value.Kind == Object && e.syntax.patchable(e, n, to.Value):
		e.patchObject(n, to.Value.Fields)
	case n.spread != nil:
		c.remove, c.add = append(c.remove, m), append(c.add, to)
	case n.firstShared() != nil:
		e.refuse(n.firstShared())
	default:
		e.syntax.replace(e, c.node, m, to)
	}
}

func (e *editor) patchObject(n *node, want []Field) {
	c := &change{node: n, kind: Object}
	have := map[string]*member{}
	for _, m := range n.children() {
		if first := have[m.key]; first != nil {
			e.err = cmp.Or(e.err, duplicate(e.src, m.key, first, m))
			return
		}
		have[m.key] = m
	}
	for _, f := range want {
		m := have[f.Key]
		delete(have, f.Key)
		if m == nil {
			c.add = append(c.add, item{Field: f})
		} else if !m.val.means(f.Value) {
			e.alter(c, m, item{Field: f})
		}
	}
	for _, m := range n.members {
		if have[m.key] != nil {
			c.remove = append(c.remove, m)
		}
	}
	e.commit(c)
}

// patchList keeps the equal items at the end and pairs the rest from the start.
func (e *editor) patchList(n *node, want []Value) {
	c := &change{node: n, kind: List}
	have := n.children()
	for n.layout != table && len(have) > 0 && len(want) > 0 && have[len(have)-1].val.means(want[len(want)-1]) {
		c.before = have[len(have)-1]
		have, want = have[:len(have)-1], want[:len(want)-1]
	}
	for i, v := range want {
		to := item{Field: Field{Value: v}}
		if i >= len(have) {
			c.add = append(c.add, to)
		} else if !have[i].val.means(v) {
			e.alter(c, have[i], to)
		}
	}
	c.remove = have[min(len(have), len(want)):]
	e.commit(c)
}
