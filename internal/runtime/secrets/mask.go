package secrets

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"
)

// MinTelling is the length from which a piece of text is unlikely to turn up in
// a log by chance.
const MinTelling = 8

// Masker is a writer that replaces known values with labels, even when a value
// is split over writes. It is safe for concurrent use.
type Masker struct {
	mu      sync.Mutex
	out     io.Writer
	needles []needle
	escapes escapes
	// held is the end of the input, which may turn out to begin a value. Its
	// first covered bytes end a value whose label is written already.
	held    []byte
	covered int
}

// NewMasker returns a Masker that writes to out.
func NewMasker(out io.Writer) *Masker { return &Masker{out: out, escapes: escapes{}} }

// Hide has label written in place of value, also where a log has it escaped or in base64.
func (m *Masker) Hide(value, label string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.needles = append(m.needles, needles(value, label)...)
}

// Idle reports whether there is nothing to hide.
func (m *Masker) Idle() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.needles) == 0
}

// Mask returns s with the values replaced.
func (m *Masker) Mask(s string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	once := Masker{needles: m.needles, escapes: m.escapes, held: []byte(s)}
	return string(once.release(true))
}

func (m *Masker) Write(p []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.held = append(m.held, p...)
	_, err := m.out.Write(m.release(false))
	return len(p), err
}

// Flush writes what was held back.
func (m *Masker) Flush() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.held) == 0 {
		return nil
	}
	_, err := m.out.Write(m.release(true))
	return err
}

// release masks and removes as much of held as can be judged. Values that
// overlap are hidden together, so that no end of either shows.
func (m *Masker) release(final bool) []byte {
	var out []byte
	at := 0
	for ; at < len(m.held); at++ {
		length, label, undecided := m.match(m.held[at:])
		if undecided && !final {
			break
		}
		if at >= m.covered && length == 0 {
			out = append(out, m.held[at])
		} else if at >= m.covered {
			out = append(out, label...)
		}
		m.covered = max(m.covered, at+length)
	}
	m.held = append(m.held[:0], m.held[at:]...)
	m.covered = max(m.covered-at, 0)
	return out
}

// match finds the longest value that rest begins with, and whether more input
// could make a longer one.
func (m *Masker) match(rest []byte) (longest int, label string, undecided bool) {
	mayBeEscaped := startsEscape(rest[0])
	for _, n := range m.needles {
		if n.text[0] != rest[0] && !mayBeEscaped {
			continue
		}
		length, open := m.escapes.match(n, rest)
		undecided = undecided || open
		if length > longest {
			longest, label = length, n.label
		}
	}
	return longest, label, undecided
}

// minBase64 is the fewest characters of base64 that are looked for.
const minBase64 = 4

// needle is a text to find in a log, where any of its characters may be escaped.
type needle struct {
	text  string
	label string
	// wraps is set for base64, which some encoders break into lines.
	wraps bool
}

// needles returns the texts that give a value away.
func needles(value, label string) []needle {
	if value == "" {
		return nil
	}
	all := []needle{{text: value, label: label}}
	add := func(text string, wraps bool) {
		if n := (needle{text, label, wraps}); !slices.Contains(all, n) {
			all = append(all, n)
		}
	}
	// A logger may put a prefix before each line of a key.
	for line := range strings.Lines(value) {
		if trimmed := strings.TrimSpace(line); len(trimmed) >= MinTelling {
			add(trimmed, false)
		}
	}
	for _, text := range []string{value, url.QueryEscape(value), inQuotes(value)} {
		for _, encoded := range inBase64(text) {
			if len(encoded) >= minBase64 {
				add(encoded, true)
			}
		}
	}
	return all
}

// inBase64 returns what a text comes to inside a longer one that is encoded. That
// depends on how many bytes stand before it, and on whether any follow.
func inBase64(text string) []string {
	var all []string
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		for before := range 3 {
			padded := append(make([]byte, before), text...)
			encoded := encoding.EncodeToString(padded)
			// A character holds six bits. Those at the ends share theirs with the neighbours.
			first, end := (8*before+5)/6, 8*len(padded)/6
			all = append(all, encoded[first:], encoded[first:end])
		}
	}
	return all
}

func inQuotes(text string) string {
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}

// escapes remembers the ways to write each character.
type escapes map[string][]string

// match returns the length of the needle at the start of rest, or zero, and
// whether more input could make a longer match.
func (e escapes) match(n needle, rest []byte) (length int, undecided bool) {
	// "%" and "\" may be themselves or start an escape, so a match can be at several places.
	ends, next := append(make([]int, 0, 4), 0), make([]int, 0, 4)
	for text := n.text; text != "" && len(ends) > 0; {
		_, size := utf8.DecodeRuneInString(text)
		for _, at := range ends {
			if n.wraps && at > 0 {
				at = skipLineBreak(rest, at)
			}
			ways := []string{text[:size]}
			if at < len(rest) && startsEscape(rest[at]) {
				ways = e.of(text[:size])
			}
			for _, way := range ways {
				end := min(at+len(way), len(rest))
				switch {
				case string(rest[at:end]) != way[:end-at]:
				case end-at < len(way):
					undecided = true
				case !slices.Contains(next, end):
					next = append(next, end)
				}
			}
		}
		text, ends, next = text[size:], next, ends[:0]
	}
	if len(ends) == 0 {
		return 0, undecided
	}
	return slices.Max(ends), undecided
}

func startsEscape(c byte) bool { return c == '%' || c == '\\' || c == '+' }

// skipLineBreak steps over one line break, as it is or as a quoted string has it.
func skipLineBreak(log []byte, at int) int {
	for _, mark := range []string{"\r", `\r`, "\n", `\n`} {
		if bytes.HasPrefix(log[at:], []byte(mark)) {
			at += len(mark)
		}
	}
	if string(log[at:]) == `\` {
		return len(log) // the rest of it is yet to come
	}
	return at
}

// of returns the ways to write one character: as it is, escaped, and escaped
// twice, as in JSON inside JSON. Encoders differ in which characters they escape.
func (e escapes) of(char string) []string {
	if ways, ok := e[char]; ok {
		return ways
	}
	ways := []string{char}
	for _, once := range escaped(char) {
		quoted := inQuotes(once)
		ways = append(ways, once, quoted, strings.ReplaceAll(quoted, "/", `\/`), url.QueryEscape(once))
	}
	slices.Sort(ways)
	e[char] = slices.Compact(ways)
	return e[char]
}

// escaped returns a character's escapes in URLs, JSON and programs' quoted strings.
func escaped(char string) []string {
	ascii := strconv.QuoteToASCII(char)
	ways := []string{inQuotes(char), ascii[1 : len(ascii)-1], url.QueryEscape(char)}
	if char == "/" || char == "'" {
		ways = append(ways, `\`+char)
	}
	for _, digits := range []string{"x", "X"} {
		var percent, hex, unicode string
		for _, b := range []byte(char) {
			percent += fmt.Sprintf("%%%02"+digits, b)
			hex += fmt.Sprintf(`\x%02`+digits, b)
		}
		for _, unit := range utf16.Encode([]rune(char)) {
			unicode += fmt.Sprintf(`\u%04`+digits, unit)
		}
		ways = append(ways, percent, hex, unicode)
	}
	return ways
}
