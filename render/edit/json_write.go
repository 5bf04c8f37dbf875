package edit

import (
	"bytes"
	"strings"
)

// jsonStyle is a file's habits.
type jsonStyle struct {
	expand   bool
	unit     string
	trailing bool
	*inlineStyle
}

var (
	spacedJSON  = &inlineStyle{space: " ", key: appendQuoted, assign: ": "}
	compactJSON = &inlineStyle{key: appendQuoted, assign: ":"}
)

func (j *jsonSyntax) habits(d *Document) jsonStyle {
	if j.style != nil {
		return *j.style
	}
	j.style = &jsonStyle{expand: true, unit: "  ", inlineStyle: spacedJSON}
	members := d.root.children()
	if len(members) == 0 {
		return *j.style
	}
	j.style.expand = bytes.Contains(d.src[d.root.start:d.root.end], []byte("\n"))
	j.style.trailing = members[len(members)-1].comma > 0
	if first := members[0]; !j.style.expand && at(d.src, first.val.start-1) == ':' {
		j.style.inlineStyle = compactJSON
	}
	for _, m := range members {
		if indent, ownLine := ownIndent(d.src, m.start); ownLine {
			j.style.unit = strings.TrimPrefix(indent, lineIndent(d.src, d.root.start))
			break
		}
	}
	return *j.style
}

func (j *jsonSyntax) patchable(e *editor, n *node, want Value) bool { return e.flowPatchable(n, want) }

func (j *jsonSyntax) replace(e *editor, _ *node, m *member, to item) {
	indent, ownLine := ownIndent(e.src, m.start)
	e.put(m.val.start, m.val.end, j.habits(e.Document).value(to.Value, to.depth, indent, ownLine))
}

func (j *jsonSyntax) change(e *editor, c *change) error {
	style, n := j.habits(e.Document), c.node
	switch all := c.collect(); n.kind {
	case Absent:
		e.appendLines("\n", style.value(all.Value, all.depth, "", true))
	case Null:
		c.blank = new("null")
		e.put(n.start, n.end, style.value(all.Value, all.depth, lineIndent(e.src, n.start), style.expand))
	default:
		e.changeFlow(c, style.flow(n))
	}
	return nil
}

// flow returns the style for new members of n, whose own commas count most.
func (s jsonStyle) flow(n *node) flowStyle {
	if members := n.children(); len(members) > 0 {
		s.trailing = members[len(members)-1].comma > 0
	}
	return flowStyle{
		expand: s.expand, unit: s.unit, trailing: s.trailing, space: s.space,
		write: func(it item, indent string, ownLine bool) string {
			text := s.value(it.Value, it.depth, indent, ownLine)
			if n.kind == List {
				return text
			}
			return quote(it.Key) + s.assign + text
		},
	}
}

func (s jsonStyle) value(v Value, depth int, indent string, expand bool) string {
	return string(s.appendValue(nil, &v, depth, indent, expand))
}

// appendValue writes v. Lists of scalars, and objects of one scalar inside an
// entry, stay on one line.
func (s *jsonStyle) appendValue(out []byte, v *Value, depth int, indent string, expand bool) []byte {
	if !expand || v.size() == 0 || !isNested(v) && (v.Kind == List || depth <= 0 && v.size() == 1) {
		return s.appendInline(out, v)
	}
	brackets, inner := "{}", indent+s.unit
	if v.Kind == List {
		brackets = "[]"
	}
	out = append(out, brackets[0])
	for i := range v.size() {
		out = append(append(out, '\n'), inner...)
		if v.Kind == List {
			out = s.appendValue(out, &v.Items[i], depth-1, inner, true)
		} else {
			out = append(s.key(out, v.Fields[i].Key), s.assign...)
			out = s.appendValue(out, &v.Fields[i].Value, depth-1, inner, true)
		}
		if s.trailing || i+1 < v.size() {
			out = append(out, ',')
		}
	}
	return append(append(append(out, '\n'), indent...), brackets[1])
}
