// Package tail keeps the end of a program's output.
package tail

import "sync"

// Buffer is a writer that keeps the last Limit bytes. It may be read while a
// process that was left behind still writes.
type Buffer struct {
	Limit int

	mu   sync.Mutex
	kept []byte
	cut  bool
}

func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.kept = append(b.kept, p...)
	if len(b.kept) > b.Limit {
		b.kept, b.cut = b.kept[len(b.kept)-b.Limit:], true
	}
	return len(p), nil
}

// Text returns what is kept, and whether more came before it.
func (b *Buffer) Text() (text string, cut bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return string(b.kept), b.cut
}
