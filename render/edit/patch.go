package edit

// update makes m, a member of c.node, mean to.Value, touching as little as it can.
func (e *editor) update(c *change, m *member, to item) error {
	if m.val.means(to.Value) {
		return nil
	}
	return e.alter(c, m, to)
}

// alter is update for a member that is known to differ.
func (e *editor) alter(c *change, m *member, to item) error {
	n := m.val
	switch {
	case c.node.hazard != nil:
		return c.node.hazard.refuse(e.src)
	case n.collection() && n.kind == to.Value.Kind && e.syntax.patchable(e, n, to.Value):
		if n.kind == List {
			return e.patchList(n, to.Value.Items)
		}
		return e.patchObject(n, to.Value.Fields)
	case n.spread != nil:
		c.remove, c.add = append(c.remove, m), append(c.add, to)
		return nil
	}
	if h := n.firstShared(); h != nil {
		return h.refuse(e.src)
	}
	e.syntax.replace(e, c.node, m, to)
	return nil
}

func (e *editor) patchObject(n *node, want []Field) error {
	c := &change{node: n, kind: Object}
	have := map[string]*member{}
	for _, m := range n.children() {
		if first := have[m.key]; first != nil {
			return duplicate(e.src, m.key, first, m)
		}
		have[m.key] = m
	}
	for _, f := range want {
		m := have[f.Key]
		delete(have, f.Key)
		if m == nil {
			c.add = append(c.add, item{Field: f})
		} else if err := e.update(c, m, item{Field: f}); err != nil {
			return err
		}
	}
	for _, m := range n.members {
		if have[m.key] != nil {
			c.remove = append(c.remove, m)
		}
	}
	return e.commit(c)
}

// patchList keeps the equal items at the end and pairs the rest from the start.
func (e *editor) patchList(n *node, want []Value) error {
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
		} else if err := e.update(c, have[i], to); err != nil {
			return err
		}
	}
	c.remove = have[min(len(have), len(want)):]
	return e.commit(c)
}
