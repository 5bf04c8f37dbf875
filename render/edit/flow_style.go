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

func (s *flowStyle) inline(v Value) string { return string(s.appendInline(nil, &v)) }

// appendName writes a key, after the dotted keys that TOML may have before it.
func (s *flowStyle) appendName(out []byte, prefix []string, key string) []byte {
	for _, outer := range prefix {
		out = append(s.key(out, outer), '.')
	}
	return s.key(out, key)
}

// appendValue writes v. Lists of scalars, and objects of one scalar inside an
// entry, stay on one line.
func (s *flowStyle) appendValue(out []byte, v *Value, depth int, indent string, expand bool) []byte {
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

func (s *flowStyle) appendInline(out []byte, v *Value) []byte {
	separate := func(i int) {
		if i > 0 {
			out = append(append(out, ','), s.space...)
		}
	}
	switch v.Kind {
	case String:
		return appendQuoted(out, v.Text)
	case Null:
		return append(out, "null"...)
	case List:
		out = append(out, '[')
		for i := range v.Items {
			separate(i)
			out = s.appendInline(out, &v.Items[i])
		}
		return append(out, ']')
	case Object:
		if len(v.Fields) == 0 {
			return append(out, "{}"...)
		}
		out = append(append(out, '{'), s.space...)
		for i := range v.Fields {
			separate(i)
			out = s.appendField(out, nil, &v.Fields[i])
		}
		return append(append(out, s.space...), '}')
	default:
		return append(out, v.Text...)
	}
}

func (s *flowStyle) appendField(out []byte, prefix []string, f *Field) []byte {
	return s.appendInline(append(s.appendName(out, prefix, f.Key), s.assign...), &f.Value)
}

// isNested reports whether v holds a list or an object.
func isNested(v *Value) bool {
	return slices.ContainsFunc(v.Items, Value.collection) ||
		slices.ContainsFunc(v.Fields, func(f Field) bool { return f.Value.collection() })
}
