package edit

import "slices"

// flowStyle is how values are written between brackets.
type flowStyle struct {
	key      func(out []byte, key string) []byte
	assign   string // between a key and its value
	space    string // after a comma within a line, and inside new braces
	pad      string // inside empty brackets that are filled and stay on one line
	unit     string // one level of indentation
	expand   bool   // an empty pair of brackets opens over several lines
	nests    bool   // so may a member that has a line to itself
	trailing bool   // the file's habit is a comma after the last member
}

var (
	spacedJSON  = flowStyle{key: appendQuoted, assign: ": ", space: " ", unit: "  ", expand: true, nests: true}
	compactJSON = flowStyle{key: appendQuoted, assign: ":", unit: "  ", nests: true}
	inlineTOML  = flowStyle{key: appendTOMLKey, assign: " = ", space: " ", unit: "  ", pad: " "}
	inlineYAML  = flowStyle{key: appendQuoted, assign: ": ", space: " ", unit: "  "}
)

// member writes a new member of n.
func (s *flowStyle) member(n *node, it item, indent string, ownLine bool) string {
	text := s.value(it, indent, ownLine && s.nests)
	if n.kind == List {
		return text
	}
	return string(s.appendName(nil, it.prefix, it.Key)) + s.assign + text
}

func (s *flowStyle) value(it item, indent string, expand bool) string {
	return string(s.appendValue(nil, &it.Value, it.depth, indent, expand))
}

func (s *flowStyle) inline(v Value) string { return string(s.appendValue(nil, &v, 0, "", false)) }

// appendName writes a key, after the dotted keys that TOML may have before it.
func (s *flowStyle) appendName(out []byte, prefix []string, key string) []byte {
	for _, outer := range prefix {
		out = append(s.key(out, outer), '.')
	}
	return s.key(out, key)
}

// appendValue writes v, over several lines if it may expand. Lists of scalars,
// and objects of one scalar inside an entry, stay on one line.
func (s *flowStyle) appendValue(out []byte, v *Value, depth int, indent string, expand bool) []byte {
	switch {
	case v.Kind == String:
		return appendQuoted(out, v.Text)
	case v.Kind == Null:
		return append(out, "null"...)
	case !v.collection():
		return append(out, v.Text...)
	}
	// lead goes before the first member, space after each comma, and tail after the last member.
	brackets, lead, space, tail, inner := "{}", s.space, s.space, s.space, indent
	if v.Kind == List {
		brackets, lead, tail = "[]", "", ""
	}
	if v.size() == 0 {
		return append(out, brackets...)
	}
	expand = expand && (isNested(v) || v.Kind == Object && (depth > 0 || v.size() > 1))
	if expand {
		inner += s.unit
		lead, space, tail = "\n"+inner, "\n"+inner, "\n"+indent
	}
	out = append(append(out, brackets[0]), lead...)
	for i := range v.size() {
		if i > 0 {
			out = append(append(out, ','), space...)
		}
		if v.Kind == List {
			out = s.appendValue(out, &v.Items[i], depth-1, inner, expand)
		} else {
			out = append(s.key(out, v.Fields[i].Key), s.assign...)
			out = s.appendValue(out, &v.Fields[i].Value, depth-1, inner, expand)
		}
	}
	if expand && s.trailing {
		out = append(out, ',')
	}
	return append(append(out, tail...), brackets[1])
}

// isNested reports whether v holds a list or an object.
func isNested(v *Value) bool {
	return slices.ContainsFunc(v.Items, Value.collection) ||
		slices.ContainsFunc(v.Fields, func(f Field) bool { return f.Value.collection() })
}
