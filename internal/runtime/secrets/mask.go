package secrets

import (
	"io"
	"sync"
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
