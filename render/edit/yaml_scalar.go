package edit

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

func (r *yamlReader) scalar(y *yaml.Node, n *node) {
	n.kind, n.text = String, y.Value
	switch lower := strings.ToLower(y.Value); y.ShortTag() {
	case "!!null":
		n.kind, n.text = Null, ""
	case "!!bool":
		if lower == "true" || lower == "false" {
			n.kind, n.text = Bool, lower
		}
	case "!!int", "!!float":
		n.readNumber()
	}
	switch {
	case y.Style&yaml.DoubleQuotedStyle != 0:
		pos := r.begin(n)
		if at(r.src, pos) != '"' {
			r.unsupported(pos)
			return
		}
		n.end = stringEnd(r.src, pos)
	case y.Style&yaml.SingleQuotedStyle != 0:
		n.end = r.match(r.begin(n), "'"+strings.ReplaceAll(y.Value, "'", "''")+"'")
	case y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		n.layout, n.end = block, r.blockScalarEnd(r.begin(n), y.Value)
	case y.Value != "":
		n.end = r.match(r.begin(n), y.Value)
	}
}

// match returns the end of text, which stands at pos but for its whitespace.
func (r *yamlReader) match(pos int, text string) int {
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune(whitespace, c) }) {
		pos = skip(r.src, pos, whitespace)
		if !bytes.HasPrefix(r.src[pos:], []byte(word)) {
			r.unsupported(pos)
			break
		}
		pos += len(word)
	}
	return pos
}

// blockScalarEnd returns the end of the last line that counts toward text.
func (r *yamlReader) blockScalarEnd(header int, text string) int {
	pos := lineEnd(r.src, r.match(lineEnd(r.src, header), text))
	content := strings.TrimRight(text, whitespace)
	blankLines := strings.Count(strings.TrimSuffix(text[len(content):], "\n"), "\n")
	if content == "" && text != "" {
		blankLines++
	}
	for range blankLines {
		pos = lineEnd(r.src, breakAfter(r.src, pos))
	}
	return pos
}

// yamlString quotes s unless every version of YAML reads it, bare, as that string.
func yamlString(s string) string {
	reserved := []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null", "nan", "inf", "infinity"}
	lower := strings.ToLower(s)
	switch {
	case s == "", strings.IndexByte(letters+"/", s[0]) < 0, strings.HasSuffix(s, ":"),
		strings.Trim(s, letters+digits+"_-./@+=:") != "",
		slices.Contains(reserved, lower),
		lower[0] == 'e' && len(s) > 1 && strings.Trim(s[1:], digits+"+-") == "": // a bare exponent
		return string(appendQuoted(make([]byte, 0, 64), s))
	}
	return s
}
