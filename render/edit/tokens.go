package edit

import (
	"slices"
	"sort"
	"strconv"
)

// Token is a scalar value or a comment.
type Token struct {
	// Start and End are offsets into [Document.Bytes]. Quotes are included.
	Start, End int
	// Path leads to the value, with list indexes in decimal. For a comment it
	// leads to the value around it, if there is one.
	Path    []string
	Comment bool
	// Value is the scalar, or a comment's text as a string.
	Value Value
}

// Tokens returns, in order, every scalar value and comment that overlaps the
// byte range from up to to. Keys are not tokens.
func (d *Document) Tokens(from, to int) []Token {
	w := &tokenWalk{Document: d, span: span{from - d.bom, to - d.bom}}
	w.around(0, d.root, len(d.src), make([]string, 0, 8))
	return w.found
}

type tokenWalk struct {
	*Document
	span
	found []Token
}

func (w *tokenWalk) add(from, to int, path []string, comment bool, v Value) {
	w.found = append(w.found, Token{w.bom + from, w.bom + to, slices.Clone(path), comment, v})
}

// bookmarks is where the last walk ended. A diff asks for one line after another,
// and would take quadratic time if each began at the start of a long stretch.
type bookmarks struct {
	// comment is the start of a comment in the gap that begins at gap.
	gap, comment int
	// members has a cursor for each long list or object, by its start.
	members map[int]*cursor
}

// cursor is one member of a JSON list or object, and where the next starts. At index -1 it is the opening bracket.
type cursor struct {
	member
	index, next int
}

func (w *tokenWalk) overlaps(from, to int) bool { return max(from, w.start) < min(to, w.end) }

func (w *tokenWalk) comments(from, to int, path []string) {
	if !w.overlaps(from, to) {
		return
	}
	start, marks := from, &w.bookmarks
	if marks.gap == from && marks.comment <= w.start {
		start = marks.comment
	}
	for c := range comments(w.src, start, to) {
		if c.start >= w.end {
			break
		}
		if w.overlaps(c.start, c.end) {
			w.add(c.start, c.end, path, true, Str(string(w.src[c.start:c.end])))
		}
		marks.gap, marks.comment = from, c.start
	}
}

// around visits n and the comments on either side of it.
func (w *tokenWalk) around(from int, n *node, to int, path []string) {
	w.comments(from, n.start, path)
	switch {
	case !w.overlaps(n.start, n.end) || n.layout == alias:
	case n.collection():
		w.inside(n, path)
	default:
		w.add(n.start, n.end, path, false, n.value())
	}
	w.comments(n.end, to, path)
}

func (w *tokenWalk) inside(n *node, path []string) {
	if _, long := w.bookmarks.members[n.start]; n.unread != nil && (long || countJSONValues(w.src, n, 1) != nil) {
		w.stream(n, path)
		return
	}
	slots, pos, end := n.holder().slots, n.start, n.end
	i := sort.Search(len(slots), func(i int) bool { return slots[i].end > w.start })
	if i > 0 {
		pos = slots[i-1].end
	}
	for ; i < len(slots) && slots[i].start < w.end; i++ {
		w.comments(pos, slots[i].start, path)
		w.slot(n, i, slots[i], path)
		pos = slots[i].end
	}
	if i < len(slots) {
		end = slots[i].start
	}
	w.comments(pos, end, path)
}

// slot visits s, which is at index i in n.
func (w *tokenWalk) slot(n *node, i int, s *member, path []string) {
	switch {
	case s.val == nil:
		w.comments(s.keyEnd, s.end, s.path)
	case s.path != nil:
		w.around(s.keyEnd, s.val, s.end, append(path, s.path...))
	case n.kind == List:
		w.around(s.keyEnd, s.val, s.end, append(path, strconv.Itoa(i)))
	default:
		w.around(s.keyEnd, s.val, s.end, append(path, s.key))
	}
}

// stream is inside for a JSON list or object that is too long to keep its members.
// It holds one at a time, and the next walk goes on from there.
func (w *tokenWalk) stream(n *node, path []string) {
	c := w.bookmarks.members[n.start]
	if c == nil || c.start > w.start {
		c = &cursor{member{start: n.start, end: n.start, val: &node{}}, -1, skipTrivia(w.src, n.start+1)}
		w.bookmarks.members[n.start] = c
	}
	endOf := func(start int) int {
		ends, _ := scanJSON(w.src, start)
		return ends[len(ends)-1]
	}
	for {
		if c.index >= 0 && w.overlaps(c.start, c.end) {
			w.slot(n, c.index, &c.member, path)
		}
		w.comments(c.end, c.next, path)
		if c.next >= min(n.end-1, w.end) {
			return
		}
		c.next = c.readJSON(w.src, n, c.next, endOf)
		c.index++
	}
}

// Extent returns the byte range from an entry's first line to the end of its
// last value. It is empty if there is not just one entry of that name. In TOML
// other tables may stand inside it, unless the entry was written in one piece.
func (d *Document) Extent(c Container, name string) (start, end int) {
	l, err := d.list(c)
	if err != nil || len(l.byName[name]) != 1 {
		return 0, 0
	}
	slots := l.byName[name][0].ownSlots()
	if len(slots) == 0 {
		return 0, 0
	}
	return d.bom + slots[0].start, d.bom + slots[len(slots)-1].end
}
