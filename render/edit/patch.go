package edit

import "cmp"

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
