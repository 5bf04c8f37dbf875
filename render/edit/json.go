package edit

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	fastjson "github.com/segmentio/encoding/json"
)

// jsonSyntax reads JSON and JSONC. It builds no tree for the parts that nobody asks
// about, which may be most of a large file. Validating is then most of the work, and
// segmentio does that in a fraction of the time of encoding/json (see BenchmarkHugeJSON).
type jsonSyntax struct {
	strict bool
	style  flowStyle
}

func (j *jsonSyntax) parse(src []byte) (*node, error) {
	start := skipTrivia(src, 0)
	// This pass comes first because it bounds the depth, which the validator does not.
	ends, deep := scanJSON(src, start)
	if deep > 0 {
		return nil, tooDeep(src, deep)
	}
	if err := j.validate(src); err != nil {
		return nil, err
	}
	root := &node{start: start, end: start}
	if start < len(src) {
		*root = readJSON(src, start, func(int) int { return ends[len(ends)-1] })
	}
	if root.collection() {
		if err := countJSONValues(src, root, 1); err != nil {
			return nil, err
		}
		root.readJSONMembers(ends)
	}
	j.style = jsonHabits(src, root)
	return root, nil
}

func (j *jsonSyntax) validate(src []byte) error {
	if fastjson.Valid(src) || skip(src, 0, whitespace) == len(src) {
		return nil
	}
	if j.strict {
		return strictError(src, src)
	}
	for pos, c := range src {
		// Editors end a comment there and hosts may not.
		if c == '\r' && at(src, pos+1) != '\n' && at(src, pos+1) != '\r' {
			return errorAt(src, pos, "a line ends in a lone carriage return; save the file with LF or CRLF line ends")
		}
	}
	plain, err := plainJSON(src)
	if err != nil || fastjson.Valid(plain) || skip(plain, 0, whitespace) == len(plain) {
		return err
	}
	return strictError(src, plain)
}

// plainJSON returns JSONC with spaces in place of its comments and trailing commas.
func plainJSON(src []byte) ([]byte, error) {
	plain := bytes.Clone(src)
	last := byte(',') // the last byte that is neither whitespace nor comment
	for pos := 0; pos < len(src); pos++ {
		switch c := src[pos]; c {
		case ' ', '\t', '\r', '\n':
			continue
		case '"':
			pos = stringEnd(src, pos) - 1
		case '/':
			end := commentEnd(src, pos)
			if at(src, pos+1) == '*' && !bytes.HasSuffix(src[pos+2:end], []byte("*/")) {
				return nil, errorAt(src, pos, "invalid JSON: this comment is never closed")
			}
			for i := pos; i < end; i++ {
				plain[i] = ' '
			}
			pos = max(pos, end-1)
			continue
		case ',':
			next := at(src, skipTrivia(src, pos+1))
			if (next == '}' || next == ']') && strings.IndexByte("{[,:", last) < 0 {
				plain[pos] = ' '
			}
		}
		last = src[pos]
	}
	return plain, nil
}

// strictError says what is wrong with plain, which is src with the same offsets.
func strictError(src, plain []byte) error {
	fault, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(plain, new(struct{})))
	if !ok {
		return errorAt(src, 0, "invalid JSON")
	}
	const advice = "is not allowed in this file: the host cannot read it either; remove it"
	pos, msg := max(0, int(fault.Offset)-1), fault.Error()
	before := skipBack(plain, pos, whitespace) - 1
	switch c := at(src, pos); {
	case strings.Contains(msg, "string literal"), strings.Contains(msg, "end of JSON"):
	case commentEnd(src, pos) > pos:
		return errorAt(src, pos, "a comment %s", advice)
	case (c == '}' || c == ']') && at(src, before) == ',':
		return errorAt(src, before, "a trailing comma %s", advice)
	}
	if rest, quotesFile := strings.CutPrefix(msg, "invalid character '"); quotesFile {
		_, where, _ := strings.Cut(rest, "' ")
		msg = "unexpected character " + where
	}
	return errorAt(src, pos, "invalid JSON: %s", msg).clamp(src)
}

// scanJSON passes over the list or object at pos. It returns the ends of the
// lists and objects directly inside it and then its own, or else the position at
// which it nests too deeply. The text need not be valid.
func scanJSON(src []byte, pos int) (ends []int, deep int) {
	depth := 0
	for ; pos < len(src); pos++ {
		switch src[pos] {
		case '"':
			pos = stringEnd(src, pos) - 1
		case '/':
			pos = max(pos, commentEnd(src, pos)-1)
		case '{', '[':
			depth++
			if depth > MaxDepth {
				return nil, pos
			}
		case '}', ']':
			depth--
			if depth <= 1 {
				ends = append(ends, pos+1)
			}
			if depth <= 0 {
				return ends, 0
			}
		}
	}
	return ends, 0
}

// readJSON reads the valid value at pos. EndOf tells where a list or an object ends.
func readJSON(src []byte, pos int, endOf func(start int) int) node {
	n := node{start: pos}
	switch src[pos] {
	case '{':
		n.kind, n.end, n.unread = Object, endOf(pos), src
	case '[':
		n.kind, n.end, n.unread = List, endOf(pos), src
	default:
		n.kind, n.text, n.end = readJSONScalar(src, pos)
	}
	return n
}

func readJSONScalar(src []byte, pos int) (kind Kind, text string, end int) {
	switch src[pos] {
	case '"':
		end = stringEnd(src, pos)
		return String, unquoteJSON(src[pos:end]), end
	case 'n':
		return Null, "", pos + len("null")
	case 't':
		return Bool, "true", pos + len("true")
	case 'f':
		return Bool, "false", pos + len("false")
	}
	end = skip(src, pos, "0123456789+-.eE")
	return Number, string(src[pos:end]), end
}

// readJSONKey returns the key at pos, its end, and where its value starts.
func readJSONKey(src []byte, pos int) (key string, end, value int) {
	end = stringEnd(src, pos)
	return unquoteJSON(src[pos:end]), end, skipTrivia(src, skipTrivia(src, end)+1)
}

// readJSONValue reads what the valid text at pos means, and returns its end. Most
// entries are only ever compared, and this spares them the nodes that an edit needs.
func readJSONValue(src []byte, pos int, v *Value) int {
	if src[pos] != '{' && src[pos] != '[' {
		v.Kind, v.Text, pos = readJSONScalar(src, pos)
		return pos
	}
	v.Kind = List
	if src[pos] == '{' {
		v.Kind = Object
	}
	fields := make([]Field, 0, 8)
	for pos = skipTrivia(src, pos+1); src[pos] != '}' && src[pos] != ']'; {
		var f Field
		if v.Kind == Object {
			f.Key, _, pos = readJSONKey(src, pos)
		}
		pos = skipTrivia(src, readJSONValue(src, pos, &f.Value))
		if src[pos] == ',' {
			pos = skipTrivia(src, pos+1)
		}
		fields = append(fields, f)
	}
	v.fill(fields)
	return pos + 1
}

func unquoteJSON(raw []byte) string {
	if bytes.IndexByte(raw, '\\') >= 0 || !utf8.Valid(raw) {
		var s string
		if json.Unmarshal(raw, &s) == nil {
			return s
		}
	}
	return string(raw[1 : len(raw)-1])
}

// readJSONMembers reads one level of an unread list or object. Ends are from [scanJSON].
func (n *node) readJSONMembers(ends []int) {
	nextEnd := func(int) int {
		end := ends[0]
		ends = ends[1:]
		return end
	}
	members := make([]*member, 0, 4)
	for pos := skipTrivia(n.unread, n.start+1); pos < n.end-1; {
		m := &member{val: &node{}}
		pos = m.readJSON(n.unread, n, pos, nextEnd)
		members = append(members, m)
	}
	n.members, n.slots, n.unread = members, members, nil
}

// readJSON makes m the member of parent at pos. It returns the position of the next, or of the closing bracket.
func (m *member) readJSON(src []byte, parent *node, pos int, endOf func(start int) int) int {
	m.start, m.keyEnd = pos, pos
	if parent.kind == Object {
		m.key, m.keyEnd, pos = readJSONKey(src, pos)
	}
	*m.val = readJSON(src, pos, endOf)
	return m.closeFlow(src, parent, skipTrivia)
}

// jsonHabits returns the style of a file.
func jsonHabits(src []byte, root *node) flowStyle {
	style, members := spacedJSON, root.children()
	if len(members) == 0 {
		return style
	}
	expand := bytes.Contains(src[root.start:root.end], []byte("\n"))
	if !expand && at(src, members[0].val.start-1) == ':' {
		style = compactJSON
	}
	style.expand, style.trailing = expand, members[len(members)-1].comma > 0
	for _, m := range members {
		if indent, ownLine := ownIndent(src, m.start); ownLine {
			style.unit = strings.TrimPrefix(indent, lineIndent(src, root.start))
			break
		}
	}
	return style
}

func (j *jsonSyntax) patchable(e *editor, n *node, want Value) bool { return e.flowPatchable(n, want) }

func (j *jsonSyntax) replace(e *editor, _ *node, m *member, to item) {
	indent, ownLine := ownIndent(e.src, m.start)
	e.put(m.val.start, m.val.end, j.style.value(to, indent, ownLine))
}

func (j *jsonSyntax) change(e *editor, c *change) {
	switch n := c.node; n.kind {
	case Absent:
		e.appendLines("\n", j.style.value(c.collect(), "", true))
	case Null:
		c.blank = new("null")
		e.put(n.start, n.end, j.style.value(c.collect(), lineIndent(e.src, n.start), j.style.expand))
	default:
		e.changeFlow(c, j.style)
	}
}
