package edit

import "slices"

// inlineStyle is how a format writes a value on one line.
type inlineStyle struct {
	space  string // after a comma, and inside braces
	key    func(out []byte, key string) []byte
	assign string // between a key and its value
}

func (s *inlineStyle) appendInline(out []byte, v *Value) []byte {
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
			out = s.appendField(out, &v.Fields[i])
		}
		return append(append(out, s.space...), '}')
	default:
		return append(out, v.Text...)
	}
}

func (s *inlineStyle) appendField(out []byte, f *Field) []byte {
	return s.appendInline(append(s.key(out, f.Key), s.assign...), &f.Value)
}

// isNested reports whether v holds a list or an object.
func isNested(v *Value) bool {
	return slices.ContainsFunc(v.Items, Value.collection) ||
		slices.ContainsFunc(v.Fields, func(f Field) bool { return f.Value.collection() })
}
