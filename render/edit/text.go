package edit

import (
	"bytes"
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"
)

const (
	blanks     = " \t"
	whitespace = " \t\r\n"
	digits     = "0123456789"
	letters    = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

type span struct{ start, end int }

// skip returns the first position from pos on whose byte is not in set.
func skip(src []byte, pos int, set string) int {
	// Runs are short, and bytes.TrimLeft builds a table for each call.
	for pos < len(src) && strings.IndexByte(set, src[pos]) >= 0 {
		pos++
	}
	return pos
}

// skipBack returns the start of the run of bytes in set that ends at pos.
func skipBack(src []byte, pos int, set string) int { return len(bytes.TrimRight(src[:pos], set)) }

// at returns the byte at pos, or 0 outside src.
func at(src []byte, pos int) byte {
	if pos < 0 || pos >= len(src) {
		return 0
	}
	return src[pos]
}

func lineStart(src []byte, pos int) int { return bytes.LastIndexByte(src[:pos], '\n') + 1 }

// lineEnd returns the position of the next LF or CRLF, or the end of src.
func lineEnd(src []byte, pos int) int {
	i := bytes.IndexByte(src[pos:], '\n')
	switch {
	case i < 0:
		return len(src)
	case i > 0 && src[pos+i-1] == '\r':
		return pos + i - 1
	}
	return pos + i
}

// breakAfter returns the position past the line break at pos, or pos if there is none.
func breakAfter(src []byte, pos int) int {
	switch {
	case at(src, pos) == '\n':
		return pos + 1
	case at(src, pos) == '\r' && at(src, pos+1) == '\n':
		return pos + 2
	}
	return pos
}

// breakBefore returns the start of the line break that ends at pos, or pos if there is none.
func breakBefore(src []byte, pos int) int {
	switch {
	case at(src, pos-1) != '\n':
		return pos
	case at(src, pos-2) == '\r':
		return pos - 2
	}
	return pos - 1
}

// ownIndent returns the blanks before pos, and whether nothing else precedes it on its line.
func ownIndent(src []byte, pos int) (string, bool) {
	start := skipBack(src, pos, blanks)
	return string(src[start:pos]), start == 0 || src[start-1] == '\n'
}

// lineIndent returns the indentation of the line that holds pos.
func lineIndent(src []byte, pos int) string {
	start := lineStart(src, pos)
	return string(src[start:skip(src, start, blanks)])
}

// commentEnd returns the end of the comment that starts at pos, or pos if none
// does. It knows every format's comments, so pos must lie between values.
func commentEnd(src []byte, pos int) int {
	switch c := at(src, pos); {
	case c == '#', c == '/' && at(src, pos+1) == '/':
		return lineEnd(src, pos)
	case c == '/' && at(src, pos+1) == '*':
		if i := bytes.Index(src[pos+2:], []byte("*/")); i >= 0 {
			return pos + i + 4
		}
		return len(src)
	}
	return pos
}

// skipTrivia returns the first position from pos on that is neither whitespace nor comment.
func skipTrivia(src []byte, pos int) int {
	for pos < len(src) {
		switch src[pos] {
		case ' ', '\t', '\r', '\n':
			pos++
		default:
			end := commentEnd(src, pos)
			if end == pos {
				return pos
			}
			pos = end
		}
	}
	return pos
}

// skipHashes is skipTrivia for TOML and YAML, where a value may start with a slash.
func skipHashes(src []byte, pos int) int {
	pos = skip(src, pos, whitespace)
	for at(src, pos) == '#' {
		pos = skip(src, lineEnd(src, pos), whitespace)
	}
	return pos
}

// comments yields the comments in a range that holds no key or scalar.
func comments(src []byte, from, to int) iter.Seq[span] {
	return func(yield func(span) bool) {
		for pos := from; pos < to; pos++ {
			end := commentEnd(src[:to], pos)
			if end > pos && !yield(span{pos, end}) {
				return
			}
			pos = max(pos, end-1)
		}
	}
}

// appendQuoted writes s as a double-quoted string that JSON, TOML and YAML all read alike.
func appendQuoted(out []byte, s string) []byte {
	out = append(out, '"')
	for _, r := range s {
		if r >= ' ' && r < 0x7f && r != '"' && r != '\\' {
			out = append(out, byte(r))
			continue
		}
		switch i := strings.IndexRune("\"\\\n\r\t", r); {
		case i >= 0:
			out = append(out, '\\', `"\nrt`[i])
		case r <= 0x9f, r == 0x2028, r == 0x2029, r == 0xfeff, r == 0xfffe, r == 0xffff:
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return append(out, '"')
}

// separates reports whether pos is whitespace or the end of src.
func separates(src []byte, pos int) bool {
	return pos >= len(src) || strings.IndexByte(whitespace, src[pos]) >= 0
}

// stringEnd returns the position past the double-quoted string at pos.
func stringEnd(src []byte, pos int) int {
	for {
		i := bytes.IndexByte(src[pos+1:], '"')
		if i < 0 {
			return len(src)
		}
		pos += 1 + i
		if src[pos-1] != '\\' || (pos-skipBack(src, pos, `\`))%2 == 0 {
			return pos + 1
		}
	}
}
