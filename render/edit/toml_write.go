package edit

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// inlineWidth is the length past which a map in a new entry gets its own header.
const inlineWidth = 100

func (tomlSyntax) patchable(e *editor, n *node, want Value) bool {
	switch {
	case n.layout == flow:
		return e.flowPatchable(n, want)
	case n.kind == List:
		return isTableList(want)
	}
	// Without a header, a table exists only through its members.
	return want.size() > 0 || n.spread.header != nil
}

func (tomlSyntax) replace(e *editor, _ *node, m *member, to item) {
	e.put(m.val.start, m.val.end, inlineTOML.inline(to.Value))
}

func (tomlSyntax) change(e *editor, c *change) {
	if c.node.layout == flow {
		style := inlineTOML
		if c.node.kind == List {
			style.expand, style.pad = c.entries, ""
		}
		e.changeFlow(c, style)
		return
	}
	for _, m := range c.remove {
		for _, run := range e.order(e.root).runs(m) {
			e.cutSlots(run, c.entries)
		}
	}
	if len(c.add) > 0 {
		e.addToTable(c.node, c.add)
	}
}

func (e *editor) addToTable(t *node, add []item) {
	s, w := t.spread, e.tomlHabits(t)
	var pairs []Field
	var sections []string
	for _, it := range add {
		switch {
		case t.kind == List:
			sections = append(sections, w.sections(s.keys, it.Value, 1, true)...)
		case it.depth > 0 && ownSection(it.Value, it.depth):
			sections = append(sections, w.sections(slices.Concat(s.keys, []string{it.Key}), it.Value, it.depth, false)...)
		default:
			pairs = append(pairs, it.Field)
		}
	}
	switch anchor := cmp.Or(s.lastKey, s.header); {
	case len(pairs) == 0:
	case anchor != nil:
		indent, _ := ownIndent(e.src, anchor.start)
		e.put(anchor.end, anchor.end, tomlPairs(indent, s.prefix, pairs))
	case t == e.root && len(e.src) > 0:
		e.put(0, 0, tomlPairs("", nil, pairs)[1:]+"\n\n")
	case t == e.root:
		sections = slices.Insert(sections, 0, tomlPairs("", nil, pairs)[1:])
	default:
		sections = slices.Insert(sections, 0, w.section(s.keys, pairs, false))
	}
	switch text := strings.Join(sections, "\n\n"); {
	case text == "":
	case t == e.root:
		e.appendLines("\n\n", text)
	default:
		pos := e.sectionEnd(s.last)
		e.put(pos, pos, "\n\n"+text)
	}
}

// sectionEnd returns where a table can go after the section that holds slot.
// Comments straight after the section belong to it, unless a header follows them.
func (e *editor) sectionEnd(slot *member) int {
	slots := e.root.slots
	i := sort.Search(len(slots), func(i int) bool { return slots[i].start > slot.start })
	for i < len(slots) && slots[i].val != nil {
		i++
	}
	end := e.pastComments(slots[i-1].end, 0)
	if at(e.src, skip(e.src, breakAfter(e.src, end), blanks)) == '[' {
		return slots[i-1].end
	}
	return end
}

// tomlStyle is how a file indents its headers and keys.
type tomlStyle struct{ header, key string }

func (e *editor) tomlHabits(t *node) tomlStyle {
	var w tomlStyle
	if len(t.members) == 0 {
		return w
	}
	if s := t.members[len(t.members)-1].val.spread; s != nil && s.header != nil {
		w.header, _ = ownIndent(e.src, s.header.start)
		w.key, _ = ownIndent(e.src, cmp.Or(s.lastKey, s.header).start)
	}
	return w
}

func isTableList(v Value) bool {
	return len(v.Items) > 0 && !slices.ContainsFunc(v.Items, func(it Value) bool { return it.Kind != Object })
}

// ownSection reports whether v is written under headers and not after a key.
func ownSection(v Value, depth int) bool {
	if depth <= 0 {
		return len(v.Fields) > 1 && len(inlineTOML.inline(v)) > inlineWidth
	}
	return v.Kind == Object || depth > 1 && isTableList(v)
}

func (w tomlStyle) sections(keys []string, v Value, depth int, listItem bool) []string {
	var pairs []Field
	var below []string
	for _, it := range v.Items {
		below = append(below, w.sections(keys, it, depth-1, true)...)
	}
	for _, f := range v.Fields {
		if ownSection(f.Value, depth-1) {
			below = append(below, w.sections(slices.Concat(keys, []string{f.Key}), f.Value, depth-1, false)...)
		} else {
			pairs = append(pairs, f)
		}
	}
	if depth > 1 && len(pairs) == 0 {
		return below
	}
	return slices.Insert(below, 0, w.section(keys, pairs, listItem))
}

func (w tomlStyle) section(keys []string, pairs []Field, listItem bool) string {
	last := len(keys) - 1
	header := "[" + string(inlineTOML.appendName(nil, keys[:last], keys[last])) + "]"
	if listItem {
		header = "[" + header + "]"
	}
	return w.header + header + tomlPairs(w.key, nil, pairs)
}

// tomlPairs writes each pair after a line break.
func tomlPairs(indent string, prefix []string, pairs []Field) string {
	text := make([]byte, 0, 256)
	for i := range pairs {
		text = append(append(text, '\n'), indent...)
		text = append(inlineTOML.appendName(text, prefix, pairs[i].Key), inlineTOML.assign...)
		text = inlineTOML.appendValue(text, &pairs[i].Value, 0, "", false)
	}
	return string(text)
}

func appendTOMLKey(out []byte, key string) []byte {
	if key == "" || strings.Trim(key, letters+digits+"_-") != "" {
		return appendQuoted(out, key)
	}
	return append(out, key...)
}
