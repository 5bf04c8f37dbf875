package edit

import (
	"bytes"
	"slices"
)

// scope is the part of a document that an Apply may change.
type scope struct {
	below    map[string]*scope
	required []Field
	batch    *batch
}

// verify confirms that after holds what the batches ask for, and otherwise means
// the same as before.
func verify(before, after *Document, batches []*batch) error {
	root := &scope{below: map[string]*scope{}}
	for _, b := range batches {
		root.required = append(root.required, b.Requires...)
		s := root
		for _, key := range b.Path {
			if s.below[key] == nil {
				s.below[key] = &scope{below: map[string]*scope{}}
			}
			s = s.below[key]
		}
		s.batch = b
		if name, ok := after.holds(b); !ok {
			return errorAt(before.src, before.position(b, name),
				"cannot safely edit the file here: entry %q would not read back as written", name)
		}
	}
	if n := root.firstChanged(before.root, after.root); n != nil {
		return errorAt(before.src, n.start, "cannot safely edit the file: the value here would change too")
	}
	return nil
}

// holds reports whether d has the wanted values, or else the name of one that it lacks.
func (d *Document) holds(b *batch) (string, bool) {
	l, err := d.list(b.Container)
	if err != nil {
		return b.ops[0].Name, false
	}
	for _, op := range b.ops {
		m, err := l.find(d.src, op.Name)
		if err != nil || m == nil && op.Value.Kind != Absent || m != nil && !m.val.means(op.Value) {
			return op.Name, false
		}
	}
	return "", true
}

// position returns where an entry is, or the nearest thing to it.
func (d *Document) position(b *batch, name string) int {
	l, err := d.list(b.Container)
	switch {
	case err != nil:
		return 0
	case len(l.byName[name]) > 0:
		return l.byName[name][0].start
	}
	return l.trail[len(l.trail)-1].start
}

// firstChanged returns a node under a, outside the scope, that differs under b.
func (s *scope) firstChanged(a, b *node) *node {
	if !a.unset() && !b.unset() && a.kind != b.kind {
		return a
	}
	restA, restB := s.outside(a, b), s.outside(b, a)
	for i, m := range restA {
		if i >= len(restB) || !sameMember(m, restB[i]) {
			return m.val
		}
	}
	if len(restB) > len(restA) {
		return a
	}
	for key, inner := range s.below {
		if n := inner.firstChanged(a.child(key), b.child(key)); n != nil {
			return n
		}
	}
	return nil
}

// outside lists the members of n that must be the same in other.
func (s *scope) outside(n, other *node) []*member {
	return slices.DeleteFunc(slices.Clone(n.children()), func(m *member) bool {
		if s.batch != nil {
			if _, touched := s.batch.index[s.batch.name(m)]; touched {
				return true
			}
		}
		return s.below[m.key] != nil || slices.ContainsFunc(s.required, func(f Field) bool {
			return f.Key == m.key && other.child(m.key).kind == Absent && f.Value.Equal(m.val.value())
		})
	})
}

func (n *node) child(key string) *node {
	for _, m := range n.children() {
		if m.key == key {
			return m.val
		}
	}
	return &node{start: n.start}
}

func sameMember(x, y *member) bool {
	a, b := x.val, y.val
	if x.key != y.key || a.kind != b.kind || a.text != b.text {
		return false
	}
	if a.unread != nil && b.unread != nil && bytes.Equal(a.unread[a.start:a.end], b.unread[b.start:b.end]) {
		return true
	}
	return slices.EqualFunc(a.children(), b.children(), sameMember)
}
