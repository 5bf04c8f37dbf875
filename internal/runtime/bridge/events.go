package bridge

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"strconv"
	"time"
)

// cursor is what a client needs to pick an event stream up again.
type cursor struct {
	id    string
	retry time.Duration
}

type event struct {
	name string
	data []byte
}

// events reads server-sent events. The Go libraries for this either hide the
// retry field or do their own reconnecting, which would repeat a POST.
type events struct {
	lines *bufio.Scanner
	at    *cursor
	// searched is how much of the buffered line is known to hold no line end.
	searched int
	afterCR  bool
}

func newEvents(r io.Reader, at *cursor) *events {
	e := &events{lines: bufio.NewScanner(r), at: at}
	e.lines.Buffer(nil, maxMessage)
	e.lines.Split(e.split)
	return e
}

// split cuts at CR, LF or CRLF, and drops a last line that has no end.
func (e *events) split(data []byte, _ bool) (advance int, line []byte, err error) {
	start := 0
	if e.afterCR && len(data) > 0 && data[0] == '\n' {
		start = 1
	}
	from := max(start, e.searched)
	rest, _, lf := bytes.Cut(data[from:], []byte("\n"))
	rest, _, cr := bytes.Cut(rest, []byte("\r"))
	if !lf && !cr {
		e.searched = len(data)
		return 0, nil, nil
	}
	e.searched, e.afterCR = 0, cr
	end := from + len(rest)
	return end + 1, data[start:end], nil
}

// next returns the next complete event, or [io.EOF].
func (e *events) next() (event, error) {
	var ev event
	id := e.at.id
	for e.lines.Scan() {
		line := bytes.TrimPrefix(e.lines.Bytes(), []byte("\ufeff"))
		if len(line) == 0 {
			// Only now: resuming after an event that was cut short would lose it.
			e.at.id = id
			ev.data = bytes.TrimSpace(ev.data)
			return ev, nil
		}
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(field) {
		case "event":
			ev.name = string(value)
		case "data":
			if len(ev.data)+len(value) > maxMessage {
				return event{}, errTooLarge
			}
			ev.data = append(append(ev.data, '\n'), value...)
		case "id":
			id = string(value)
		case "retry":
			if ms, err := strconv.ParseUint(string(value), 10, 31); err == nil {
				e.at.retry = time.Duration(ms) * time.Millisecond
			}
		}
	}
	if errors.Is(e.lines.Err(), bufio.ErrTooLong) {
		return event{}, errTooLarge
	}
	return event{}, cmp.Or(e.lines.Err(), io.EOF)
}

// messages passes on each message until the stream ends, and returns why it did.
func (e *events) messages(receive func([]byte)) error {
	for {
		ev, err := e.next()
		if err != nil {
			return err
		}
		if len(ev.data) > 0 && (ev.name == "" || ev.name == "message") {
			receive(ev.data)
		}
	}
}

// steady is how long a stream must last to count as having worked.
const steady = time.Second

// backoff spaces out attempts to reconnect.
type backoff struct{ attempts int }

// wait sleeps for as long as the server asked, or else for longer each time, up
// to about half a minute. It fails if ctx ends first.
func (b *backoff) wait(ctx context.Context, asked time.Duration) error {
	delay := 100 * time.Millisecond << min(b.attempts, 8)
	delay += rand.N(delay / 4)
	if asked > 0 && (b.attempts == 0 || asked > delay) {
		delay = asked
	}
	b.attempts++
	select {
	case <-time.After(delay):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// maxResumes is how many attempts in a row may fail to pick up a call's stream.
const maxResumes = 4

// streamReader reads one event stream of a Streamable HTTP session, across broken connections.
type streamReader struct {
	*streamable
	answer func(*message)
	at     cursor
	pause  backoff
}

func (r *streamReader) read(body io.ReadCloser) error {
	defer discard(body)
	return newEvents(body, &r.at).messages(func(frame []byte) { r.link.receiveOrSkip(frame, r.answer) })
}

// resume opens the stream after the last event that was read, and reads it to its end.
func (r *streamReader) resume(ctx context.Context) (opened bool, err error) {
	h, from := r.header(), r.at.id
	if from != "" {
		h.Set(headerLastID, from)
	}
	body, err := r.client.stream(ctx, h)
	if err != nil {
		return false, err
	}
	start := time.Now()
	err = r.read(body)
	if r.at.id != from || time.Since(start) > steady {
		r.pause = backoff{}
	}
	return true, err
}

// follow reads a request's stream. While that is wanted, it picks the stream up
// again where the server has numbered its events.
func (r *streamReader) follow(ctx context.Context, body io.ReadCloser, wanted func() bool) error {
	err := r.read(body)
	for wanted() && r.at.id != "" && r.pause.attempts < maxResumes && !refusedForGood(err) {
		if err := r.pause.wait(ctx, r.at.retry); err != nil {
			break
		}
		var opened bool
		opened, err = r.resume(ctx)
		if opened && r.at.retry > 0 {
			r.pause = backoff{} // a server that has clients poll may have nothing new for a long time
		}
	}
	// Only the text: a 404 here does not mean that the request was turned away.
	return broken(errors.New(err.Error()))
}

// listen keeps the server's own stream open, if it offers one. A refusal does
// not end the session, because servers without the stream answer 404 too; the
// next request finds out.
func (r *streamReader) listen() {
	for {
		opened, err := r.resume(r.link.ctx)
		if opened {
			r.link.doubt()
		}
		if refusedForGood(err) {
			if r.at.id == "" {
				return
			}
			r.at.id = "" // what was missed is lost, but a fresh stream may be had
		}
		if err := r.pause.wait(r.link.ctx, r.at.retry); err != nil {
			return
		}
	}
}
