package edit

import "strings"

// A value of two bytes takes hundreds in memory, so the size of a file does not
// bound what reading it costs. Values are counted first, by their punctuation.

func tooMany(src []byte, pos int) *Error {
	return errorAt(src, pos, "this is past the limit of %d values that are read from one file; "+
		"move the bulky data elsewhere", MaxValues)
}

// checkCount refuses a JSON list or object that holds too many values down to that depth.
// The other formats are read whole, so they have been counted by then.
func (d *Document) checkCount(n *node, depth int) error {
	if d.format == TOML || d.format == YAML || depth == 1 && n.unread == nil {
		return nil
	}
	return countJSONValues(d.src, n, depth)
}

func countJSONValues(src []byte, n *node, depth int) error {
	if n.end-n.start < MaxValues {
		return nil
	}
	level, count := 0, 0
	for pos := n.start; pos < n.end; pos++ {
		switch c := src[pos]; c {
		case '"':
			pos = stringEnd(src, pos) - 1
		case '/':
			pos = commentEnd(src, pos) - 1
		case '}', ']':
			level--
		case '{', '[', ',':
			if c != ',' {
				level++
			}
			if level <= depth {
				count++
			}
		}
		if count > MaxValues {
			return tooMany(src, pos)
		}
	}
	return nil
}

// countValues refuses TOML or YAML with too many values, before a library builds them.
// A value begins at each byte of marks, and at each of indicators that whitespace follows.
func countValues(src []byte, marks, indicators string) error {
	if len(src) < MaxValues {
		return nil
	}
	count := 0
	for pos := 0; pos < len(src); pos++ {
		switch c := src[pos]; {
		case c == '#' && (pos == 0 || separates(src, pos-1)):
			pos = lineEnd(src, pos)
		case (c == '"' || c == '\'') && strings.IndexByte(whitespace+marks, at(src, pos-1)) >= 0:
			pos = closingQuote(src, pos)
		case strings.IndexByte(marks, c) >= 0, strings.IndexByte(indicators, c) >= 0 && separates(src, pos+1):
			count++
		}
		if count > MaxValues {
			return tooMany(src, pos)
		}
	}
	return nil
}

// closingQuote looks no further than the line, so that a quote in plain text hides little.
func closingQuote(src []byte, open int) int {
	pos := open + 1
	for ; pos < len(src) && src[pos] != src[open] && src[pos] != '\n'; pos++ {
		if src[pos] == '\\' && src[open] == '"' {
			pos++
		}
	}
	return pos
}
