package bridge

import (
	"context"
	"errors"
	"io"
	"time"
)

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
