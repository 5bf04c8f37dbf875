package edit

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

type tomlSyntax struct{}

// maxNameWeight bounds a long or deep header over many keys, each of which repeats it in memory.
const maxNameWeight = 128 << 20

// tomlReader builds tables from statements. It finds keys defined twice itself,
// because toml.Unmarshal takes quadratic time over that.
type tomlReader struct {
	src     []byte
	root    *node
	byKey   map[tomlKey]*member
	section []*member // leads from the root to the table of the latest header
	path    []string  // the keys and list indexes along section
	// nameWeight counts the bytes that statements take to hold their full names.
	nameWeight int
}

type tomlKey struct {
	table *node
	key   string
}

func (tomlSyntax) parse(src []byte) (*node, error) {
	if err := countValues(src, ",[{=.", ""); err != nil {
		return nil, err
	}
	root := &node{kind: Object, layout: table, end: len(src)}
	root.spread = &spread{host: root}
	r := &tomlReader{src: src, root: root, byKey: map[tomlKey]*member{}}
	var p unstable.Parser
	p.Reset(src)
	for p.NextExpression() {
		read := r.header
		if p.Expression().Kind == unstable.KeyValue {
			read = r.statement
		}
		if err := read(p.Expression()); err != nil {
			return nil, err
		}
		if r.nameWeight > maxNameWeight {
			last := root.slots[len(root.slots)-1]
			const fault = "the full names of the keys come to more than the limit of %d MB"
			return nil, errorAt(src, last.start, fault, maxNameWeight>>20)
		}
	}
	fault, ok := errors.AsType[*unstable.ParserError](p.Error())
	if !ok {
		return root, p.Error()
	}
	// The highlight is a slice of src.
	pos := cap(src) - cap(fault.Highlight)
	if strings.Contains(fault.Message, "nested more than") {
		return nil, tooDeep(src, pos)
	}
	msg, _, _ := strings.Cut(fault.Message, " U+")
	msg = strings.TrimSuffix(strings.TrimSuffix(msg, ":"), " but got")
	return nil, errorAt(src, pos, "invalid TOML: %s", msg).clamp(src)
}

func tomlKeys(expr *unstable.Node) (keys []string, where span) {
	for it := expr.Key(); it.Next(); {
		raw := it.Node().Raw
		if keys == nil {
			where.start = int(raw.Offset)
		}
		keys, where.end = append(keys, string(it.Node().Data)), int(raw.Offset+raw.Length)
	}
	return keys, where
}

// attach adds a member to a table. A nil val makes it another table of that layout.
func (r *tomlReader) attach(parent *node, key string, slot *member, val *node, l layout) *member {
	if val == nil {
		s := &spread{host: parent.holder(), keys: []string{key}}
		if parent.spread != nil {
			s.keys = slices.Concat(parent.spread.keys, s.keys)
		}
		val = &node{kind: Object, layout: l, start: slot.start, end: slot.start, spread: s}
	}
	m := &member{key: key, val: val, start: slot.start, keyEnd: slot.start, end: slot.start}
	parent.members = append(parent.members, m)
	r.byKey[tomlKey{parent, key}] = m
	return m
}

func (r *tomlReader) header(expr *unstable.Node) error {
	keys, where := tomlKeys(expr)
	start := skip(r.src, lineStart(r.src, where.start), blanks)
	slot := &member{start: start, keyEnd: where.end, end: lineEnd(r.src, where.end)}
	r.section, r.path = nil, nil
	t := r.root
	for i, key := range keys {
		if len(r.path) >= MaxDepth-1 {
			return tooDeep(r.src, slot.start)
		}
		last := i == len(keys)-1
		appends := last && expr.Kind == unstable.ArrayTable
		m := r.byKey[tomlKey{t, key}]
		if m == nil {
			m = r.attach(t, key, slot, nil, table)
			if appends {
				m.val.kind = List
			}
		}
		t = m.val
		isDefined := t.layout == table && (t.spread.header != nil || t.spread.lastKey != nil)
		if t.layout != table || last && (isDefined || appends != (t.kind == List)) {
			return duplicate(r.src, key, m, slot)
		}
		r.section, r.path = append(r.section, m), append(r.path, key)
		if appends {
			r.attach(t, "", slot, nil, table).val.spread.keys = t.spread.keys
		}
		if t.kind == List {
			item := len(t.members) - 1
			r.section, r.path = append(r.section, t.members[item]), append(r.path, strconv.Itoa(item))
			t = t.members[item].val
		}
	}
	t.spread.header, slot.path = slot, r.path
	r.record(slot, nil)
	return nil
}

func (r *tomlReader) statement(expr *unstable.Node) error {
	t := r.root
	if len(r.section) > 0 {
		t = r.section[len(r.section)-1].val
	}
	slot, chain, err := r.keyValue(t, expr, len(r.path)+1)
	if err != nil {
		return err
	}
	t.spread.lastKey = slot
	slot.end, slot.path = lineEnd(r.src, slot.val.end), slices.Concat(r.path, slot.path)
	r.record(slot, chain)
	return nil
}

// record makes a statement part of the current section and of the members in chain.
func (r *tomlReader) record(slot *member, chain []*member) {
	var name []string
	for _, m := range slices.Concat(r.section, chain) {
		m.parts, name = append(m.parts, slot), append(name, m.key)
		if m.val.spread != nil {
			m.val.spread.last = slot
		}
	}
	if i := slices.IndexFunc(r.section, func(m *member) bool { return m.val.kind == List }); i >= 0 {
		slot.within = r.section[i+1].val
	}
	slot.key = strings.Join(name, "\x00")
	r.nameWeight += len(slot.key) + nodeWeight*len(name)
	r.root.slots = append(r.root.slots, slot)
}

// keyValue adds a key and value to t, which is the depth'th level. It returns
// their slot, and a member for each dotted key.
func (r *tomlReader) keyValue(t *node, expr *unstable.Node, depth int) (*member, []*member, error) {
	keys, where := tomlKeys(expr)
	depth += len(keys) - 1
	if depth > MaxDepth {
		return nil, nil, tooDeep(r.src, where.start)
	}
	val, err := r.value(expr.Value(), skip(r.src, where.end, blanks+"="), depth)
	if err != nil {
		return nil, nil, err
	}
	slot := &member{key: strings.Join(keys, "\x00"), val: val, start: where.start, keyEnd: where.end, path: keys}
	l := table
	if t.layout == flow {
		l = dotted
	}
	chain := make([]*member, len(keys))
	for i, key := range keys {
		m, last := r.byKey[tomlKey{t, key}], i == len(keys)-1
		switch {
		case m != nil && (last || m.val.layout != l || m.val.kind == List || m.val.spread.header != nil):
			return nil, nil, duplicate(r.src, key, m, slot)
		case last:
			m = r.attach(t, key, slot, val, l)
			m.end = val.end
		case m == nil:
			m = r.attach(t, key, slot, nil, l)
		}
		chain[i], t = m, m.val
		if !last {
			t.spread.lastKey, t.spread.prefix = slot, keys[:i+1]
		}
	}
	return slot, chain, nil
}

// value reads the value at pos, which lies inside depth lists and tables.
func (r *tomlReader) value(expr *unstable.Node, pos, depth int) (*node, error) {
	if expr.Kind != unstable.Array && expr.Kind != unstable.InlineTable {
		return r.scalar(expr, pos)
	}
	if depth >= MaxDepth {
		return nil, tooDeep(r.src, pos)
	}
	n := &node{kind: Object, start: pos}
	if expr.Kind == unstable.Array {
		n.kind = List
	}
	pos = skipHashes(r.src, pos+1)
	for it := expr.Children(); it.Next(); {
		slot := &member{start: pos, keyEnd: pos}
		var chain []*member
		var err error
		if n.kind == List {
			slot.val, err = r.value(it.Node(), pos, depth+1)
			n.members = append(n.members, slot)
		} else {
			slot, chain, err = r.keyValue(n, it.Node(), depth+1)
		}
		if err != nil {
			return nil, err
		}
		for _, m := range chain {
			m.parts = append(m.parts, slot)
		}
		n.slots, pos = append(n.slots, slot), slot.closeFlow(r.src, n, skipHashes)
	}
	n.end = pos + 1
	return n, nil
}

// scalar reads dates, times and what JSON has no number for as strings.
func (r *tomlReader) scalar(expr *unstable.Node, pos int) (*node, error) {
	n := &node{kind: String, text: string(expr.Data), start: pos, end: pos + int(expr.Raw.Length)}
	switch expr.Kind {
	case unstable.String:
		return n, nil
	case unstable.Bool:
		n.kind = Bool
		return n, nil
	case unstable.Integer, unstable.Float:
		n.readNumber()
	}
	// The parser checks only the shape of these, not their range.
	var decoded struct{ V any }
	if toml.Unmarshal(append([]byte("V="), expr.Data...), &decoded) != nil {
		return nil, errorAt(r.src, pos, "invalid TOML: malformed or out-of-range number, date or time")
	}
	return n, nil
}
