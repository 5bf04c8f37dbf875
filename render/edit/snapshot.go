package edit

import (
	"bytes"
	"strconv"
)

// Snapshot is an entry as it was written, and where. Store it as JSON. It holds
// the file's own text, credentials included.
type Snapshot struct {
	Value Value `json:"value"`
	// LineEnd is the file's line ending, if it had just one kind.
	LineEnd string `json:"lineEnd,omitempty"`
	// Pieces has one element, unless the entry was scattered over a TOML file.
	Pieces []piece `json:"pieces"`
	// Undo is from [Document.Undo]. One snapshot of a run is enough to carry it.
	Undo *Undo `json:"undo,omitempty"`
}

// piece is a stretch of an entry's text. It is held as bytes because a comment
// need not be UTF-8.
type piece struct {
	// Prev, Last and Next identify the slot before the piece, its own last slot
	// and the one after it. At the edges they are empty.
	Prev string `json:"prev,omitempty"`
	Last string `json:"last"`
	Next string `json:"next,omitempty"`
	// Before and After are all that lies between Text and those neighbours.
	Before []byte `json:"before,omitempty"`
	Text   []byte `json:"text"`
	After  []byte `json:"after,omitempty"`
}

// Snapshot captures an entry for [Op.Restore]. It is nil if there is no such entry.
func (d *Document) Snapshot(c Container, name string) (*Snapshot, error) {
	l, err := d.list(c)
	if err != nil {
		return nil, err
	}
	m, err := l.find(d.src, name)
	if m == nil {
		return nil, err
	}
	s := &Snapshot{Value: m.val.value(), LineEnd: d.onlyLineEnd()}
	if l.node.hazard != nil { // its text may be elsewhere, and is never edited
		return s, nil
	}
	o := d.order(l.node.holder())
	for _, run := range o.runs(m) {
		first, last := run[0], run[len(run)-1]
		i, j := o.index[first], o.index[last]
		s.Pieces = append(s.Pieces, piece{
			Prev: o.id(i - 1), Last: o.id(j), Next: o.id(j + 1),
			Before: bytes.Clone(d.src[o.endOf(i-1):first.start]),
			Text:   bytes.Clone(d.src[first.start:last.end]),
			After:  bytes.Clone(d.src[last.end:o.startOf(j+1)]),
		})
	}
	return s, nil
}

func (d *Document) onlyLineEnd() string {
	if d.lineEnd == nil {
		d.lineEnd = new("")
		switch lf, crlf := bytes.Count(d.src, []byte("\n")), bytes.Count(d.src, []byte("\r\n")); {
		case lf > 0 && crlf == 0:
			*d.lineEnd = "\n"
		case lf > 0 && crlf == lf:
			*d.lineEnd = "\r\n"
		}
	}
	return *d.lineEnd
}

// order is the sequence of one node's slots.
type order struct {
	span  // the room that the slots have
	node  *node
	index map[*member]int
	ids   []string
}

func (d *Document) order(n *node) *order {
	if o := d.orders[n]; o != nil {
		return o
	}
	o := &order{span: span{n.start, n.end}, node: n, index: make(map[*member]int, len(n.slots))}
	switch {
	case n.layout == flow:
		o.span = span{n.start + 1, n.end - 1}
	case n.layout == block && n.owner != nil:
		o.span = span{n.owner.keyEnd, skipHashes(d.src, n.end)}
	case n.layout == block:
		o.span = span{0, len(d.src)}
	}
	for i, s := range n.slots {
		o.index[s] = i
	}
	d.orders[n] = o
	return o
}

// runs splits the slots that write m into stretches with nothing else between.
func (o *order) runs(m *member) [][]*member {
	var runs [][]*member
	slots, start := m.ownSlots(), 0
	for i, s := range slots {
		if i+1 == len(slots) || o.index[slots[i+1]] != o.index[s]+1 {
			runs, start = append(runs, slots[start:i+1]), i+1
		}
	}
	return runs
}

func (o *order) endOf(i int) int {
	if i < 0 {
		return o.start
	}
	return o.node.slots[i].end
}

func (o *order) startOf(i int) int {
	if i == len(o.node.slots) {
		return o.end
	}
	return o.node.slots[i].start
}

// id names slot i by its key and by the content of the list item that it is in,
// so the name holds while other slots come and go.
func (o *order) id(i int) string {
	if i < 0 || i == len(o.node.slots) {
		return ""
	}
	if o.ids == nil {
		items, seen := map[*node]string{nil: ""}, map[string]int{}
		for _, s := range o.node.slots {
			if _, ok := items[s.within]; !ok {
				items[s.within] = digest(compactJSON.inline(s.within.value()))
			}
			name := items[s.within] + s.key
			o.ids = append(o.ids, digest(name+"#"+strconv.Itoa(seen[name])))
			seen[name]++
		}
	}
	return o.ids[i]
}

func digest(s string) string { return hash([]byte(s))[:12] }
