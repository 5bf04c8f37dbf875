package relay

import (
	"io"
	"sync"
	"time"
)

const (
	// readDelay is how long copied traffic waits, to be read many messages at a time.
	readDelay = 10 * time.Millisecond
	// maxBacklog is how many bytes may wait before the relay reads them itself.
	maxBacklog = 256 << 10
)

// copyObserved passes bytes on as they come, and has note see each message a little later.
func (r *Relay) copyObserved(to io.Writer, from io.Reader, note func(sighting)) error {
	t, observed := &tap{note: note}, r.opts.Observer != nil
	if observed {
		defer func() {
			r.backlog.add(t, []byte("\n")) // the last line may lack one
			r.backlog.read()
		}()
	}
	buf := make([]byte, bufferSize)
	for {
		n, err := from.Read(buf)
		if n > 0 {
			// Added before it passes, a request always comes before its reply.
			full := observed && r.backlog.add(t, buf[:n])
			if _, err := to.Write(buf[:n]); err != nil {
				return err
			}
			if full {
				r.backlog.read()
			}
		}
		if err != nil {
			return unlessEOF(err)
		}
	}
}

// backlog is a copy of both sides' traffic, in order, that the taps have yet to read.
type backlog struct {
	mu      sync.Mutex
	waiting traffic

	reading sync.Mutex
	spare   traffic
}

type traffic struct {
	data   []byte
	chunks []chunk
}

type chunk struct {
	tap  *tap
	size int
	at   time.Time
}

// add copies p, and reports whether the backlog is full.
func (b *backlog) add(t *tap, p []byte) (full bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	w := &b.waiting
	if len(w.chunks) == 0 {
		time.AfterFunc(readDelay, b.read)
	}
	w.data, w.chunks = append(w.data, p...), append(w.chunks, chunk{t, len(p), time.Now()})
	return len(w.data) >= maxBacklog || len(w.chunks) >= maxPending
}

// read feeds the taps all that has been added.
func (b *backlog) read() {
	b.reading.Lock()
	defer b.reading.Unlock()
	b.mu.Lock()
	due := b.waiting
	b.waiting = b.spare
	b.mu.Unlock()
	rest := due.data
	for _, c := range due.chunks {
		c.tap.feed(rest[:c.size], c.at)
		rest = rest[c.size:]
	}
	b.spare = traffic{due.data[:0], due.chunks[:0]}
}
