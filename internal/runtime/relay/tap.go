package relay

import (
	"bytes"
	"io"
	"sync"
	"time"

	"github.com/mcpform/mcpform/internal/runtime/jsonrpc"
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

// maxLine is how much of a line an observer's copy holds.
const maxLine = 2 << 20

// tap finds the messages in a stream, in bounded memory.
type tap struct {
	note    func(sighting)
	line    []byte
	outline *outline // takes over from line when that is full
}

func (t *tap) feed(chunk []byte, now time.Time) {
	for part := range bytes.Lines(chunk) {
		if t.outline == nil && len(t.line)+len(part) > maxLine {
			t.outline = new(outline)
			t.outline.add(t.line)
		}
		if t.outline != nil {
			t.outline.add(part)
		} else {
			t.line = append(t.line, part...)
		}
		if part[len(part)-1] == '\n' {
			t.endLine(now)
		}
	}
}

func (t *tap) endLine(now time.Time) {
	line, omitted := t.line, 0
	if t.outline != nil {
		line, omitted = t.outline.kept, t.outline.omitted
	}
	messages, _ := jsonrpc.Parse(string(line))
	for _, m := range messages {
		t.note(sighting{m, now, omitted / len(messages)})
	}
	t.line, t.outline = t.line[:0], nil
}

// outline shortens JSON as it streams by. It keeps a message's members and
// theirs, with deeper values emptied and long strings cut: enough to tell the
// id, the tool and the outcome, wherever in the message they stand.
type outline struct {
	kept    []byte
	omitted int

	depth, maxDepth   int
	inString, escaped bool
	stringLen         int
}

func (o *outline) add(p []byte) {
	for _, c := range p {
		if o.keeps(c) && len(o.kept) < maxLine {
			o.kept = append(o.kept, c)
		} else {
			o.omitted++
		}
	}
}

func (o *outline) keeps(c byte) bool {
	const maxString = 1024
	switch {
	case o.escaped:
		o.escaped = false // and it shares the fate of its backslash
	case c == '"':
		o.inString, o.stringLen = !o.inString, 0
	case o.inString:
		o.escaped = c == '\\'
		o.stringLen++
	case c == '{' || c == '[':
		if o.depth == 0 {
			o.maxDepth = 2
			if c == '[' {
				o.maxDepth++ // a batch
			}
		}
		o.depth++
		return o.depth <= o.maxDepth+1
	case c == '}' || c == ']':
		o.depth--
	}
	return o.depth <= o.maxDepth && o.stringLen <= maxString
}
