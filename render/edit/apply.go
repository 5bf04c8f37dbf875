package edit

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"
)

// Op sets or removes one entry.
type Op struct {
	Container Container
	Name      string
	// Value is the entry's whole new value. Absent removes the entry.
	Value Value
	// Restore, if set, puts the entry back as it was captured, instead of Value.
	Restore *Snapshot
}

// batch is the ops on one container, one to a name.
type batch struct {
	Container
	ops   []Op
	index map[string]int
}

// Apply returns the document with the ops carried out, and what remains of the
// scaffolding. Pass that to the next Apply on the same file. Of two ops on one
// entry the later counts. The result is parsed again, and is refused unless the
// entries have their wanted values and all else means what it did.
func (d *Document) Apply(ops []Op, scaffold Scaffold) (*Document, Scaffold, error) {
	batches, err := group(d.format, ops)
	if err != nil {
		return nil, "", err
	}
	next, built := d, scaffold.marks()
	for _, b := range batches {
		next, err = next.applyBatch(b, built)
		if err != nil {
			return nil, "", d.firstFault(batches, err)
		}
	}
	next, err = next.dismantle(batches, built)
	if err != nil {
		return nil, "", err
	}
	if err := verify(d, next, batches); err != nil {
		return nil, "", err
	}
	if old := d.undone(ops, batches); old != nil {
		next = old
	} else {
		next = next.restoreText(d, batches)
	}
	if next != d {
		next.undo = next.passes[len(d.passes):]
	}
	return next, built.scaffold(), nil
}

// firstFault prefers the fault as d itself shows it: one found after an earlier
// batch has moved the text would name a line that the user cannot see.
func (d *Document) firstFault(batches []*batch, err error) error {
	for _, b := range batches[1:] {
		if _, direct := d.applyBatch(b, marks{}); direct != nil {
			return direct
		}
	}
	return err
}

func group(format Format, ops []Op) ([]*batch, error) {
	var batches []*batch
	for _, op := range ops {
		if op.Restore != nil {
			op.Value = op.Restore.Value
		}
		if err := op.check(format); err != nil {
			return nil, fmt.Errorf("entry %q: %w", op.Name, err)
		}
		at := slices.IndexFunc(batches, func(b *batch) bool { return slices.Equal(b.Path, op.Container.Path) })
		if at < 0 {
			at = len(batches)
			batches = append(batches, &batch{op.Container, make([]Op, 0, len(ops)), make(map[string]int, len(ops))})
		}
		b := batches[at]
		if i, ok := b.index[op.Name]; ok {
			b.ops[i] = op
			continue
		}
		b.index[op.Name] = len(b.ops)
		b.ops = append(b.ops, op)
	}
	return batches, nil
}

func (op Op) check(format Format) error {
	switch nameOf := op.Container.NameOf; {
	case op.Value.Kind == Absent:
		return nil
	case !utf8.ValidString(op.Name):
		return errNotUTF8
	case nameOf != nil && (op.Name == "" || nameOf(op.Value) != op.Name):
		return errors.New("its value does not carry that name")
	}
	return op.Value.checkWritable(format, len(op.Container.Path)+1)
}

func (d *Document) applyBatch(b *batch, built marks) (*Document, error) {
	l, err := d.list(b.Container)
	if err != nil {
		return nil, err
	}
	c := &change{node: l.node, kind: b.kind(), entries: true, add: make([]item, 0, max(0, len(b.ops)-len(l.byName)))}
	var updates []update
	for _, op := range b.ops {
		m, err := l.find(d.src, op.Name)
		to := item{Field: Field{op.Name, op.Value}, depth: 1}
		switch absent := op.Value.Kind == Absent; {
		case err != nil:
			return nil, err
		case m == nil && absent:
		case m == nil:
			c.add = append(c.add, to)
		case absent:
			c.remove = append(c.remove, m)
		case !m.val.means(op.Value):
			updates = append(updates, update{m, to})
		}
	}
	if len(c.add)+len(c.remove)+len(updates) == 0 {
		return d, nil
	}
	for i, m := range l.trail {
		// A merge key above the container matters only if the path goes through it.
		direct := i+1 < len(l.trail) && slices.Contains(m.val.slots, l.trail[i+1])
		if h := m.val.hazard; h != nil && (h.what != mergeKey || !direct) {
			return nil, h.refuse(d.src)
		}
	}
	if l.node.unset() {
		return d.create(b.Container, c.add, built)
	}
	return d.changeAt(b.Path, c, built, updates...)
}

// update is a member, and the different value that it is to have.
type update struct {
	*member
	to item
}

// changeAt carries out the updates and c on the node at path, and keeps the record
// of how that node is written when empty.
func (d *Document) changeAt(path []string, c *change, built marks, updates ...update) (*Document, error) {
	key, empty := markWas+pathID(path), len(c.node.children()) == 0
	if blank, ok := built[key]; ok && !empty && c.empties() {
		// The record may not fit a file that has been edited since, so try it first.
		trial := *c
		trial.blank = &blank
		next, err := d.edit(func(e *editor) { e.commit(&trial) })
		if err == nil && next.emptyAt(path, c.kind) {
			return next, nil
		}
	}
	next, err := d.edit(func(e *editor) {
		for _, u := range updates {
			e.alter(c, u.member, u.to)
		}
		e.commit(c)
	})
	if empty {
		delete(built, key)
		if c.blank != nil {
			built[key] = *c.blank
		}
	}
	return next, err
}

// emptyAt reports whether path leads to null, or to an empty value of that kind.
func (d *Document) emptyAt(path []string, kind Kind) bool {
	trail, err := d.follow(path)
	if err != nil || len(trail) <= len(path) {
		return false
	}
	n := trail[len(path)].val
	return n.unset() || n.kind == kind && len(n.children()) == 0
}

// create makes a missing or null container that holds entries.
func (d *Document) create(c Container, entries []item, built marks) (*Document, error) {
	for _, f := range c.Requires {
		if len(c.Path) == 0 {
			break
		}
		trail, err := d.follow([]string{f.Key})
		if err != nil {
			return nil, err
		}
		missing := len(trail) == 1
		if missing || built.under(markNeeds, f.Key) {
			built[markNeeds+pathID([]string{f.Key, c.Path[0]})] = ""
		}
		if missing {
			d, err = d.addAt(nil, &change{kind: Object, add: []item{{Field: f}}}, built)
		}
		if err != nil {
			return nil, err
		}
	}
	return d.addAt(c.Path, &change{kind: c.kind(), add: entries}, built)
}

// addAt carries out the additions in c at path, making what is missing on the way.
func (d *Document) addAt(path []string, c *change, built marks) (*Document, error) {
	trail, err := d.follow(path)
	if err != nil {
		return nil, err
	}
	for ; len(path) >= len(trail); path = path[:len(path)-1] {
		built[markMade+pathID(path)] = ""
		outer := c.collect()
		outer.Key = path[len(path)-1]
		c = &change{kind: Object, add: []item{outer}}
	}
	c.node = trail[len(path)].val
	if c.node.kind == Absent {
		built[markMade] = ""
	}
	return d.changeAt(path, c, built)
}
