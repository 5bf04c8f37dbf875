package bridge

import (
	"context"
	"errors"

	"github.com/mcpform/mcpform/internal/runtime/jsonrpc"
)

// mux matches answers to requests where all of them come down one connection.
type mux struct {
	link    *link
	waiting jsonrpc.Pending[*waiter]
}

// waiter is a request that awaits its answer.
type waiter struct {
	answer   func(*message)
	answered chan struct{}
}

// exchange sends out by calling write, and waits for a request's answer.
func (x *mux) exchange(ctx context.Context, out outgoing, write func() error) error {
	if x.link.ctx.Err() != nil {
		return errGone
	}
	if !out.IsRequest() {
		return write()
	}
	w := &waiter{answer: out.answer, answered: make(chan struct{})}
	x.waiting.Add(out.ID, w)
	err := write()
	if err == nil {
		select {
		case <-w.answered:
		case <-ctx.Done():
			err = ctx.Err()
		case <-x.link.ctx.Done():
			err = context.Cause(x.link.ctx)
		}
	}
	unanswered := x.waiting.Remove(out.ID, w)
	if unanswered {
		return err
	}
	<-w.answered
	return nil
}

func (x *mux) receive(frame []byte) {
	x.link.receiveOrSkip(frame, func(m *message) {
		w := x.waiting.Take(m.ID)
		if w != nil {
			w.answer(m)
			close(w.answered)
		} else if !m.HasID() {
			x.link.conn.warn("the server reported an error", errors.New(m.Error.Raw))
		}
	})
}
