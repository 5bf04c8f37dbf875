package bridge

import (
	"context"
	"fmt"
	"sync"
)

// mux matches answers to requests where all of them come down one connection.
type mux struct {
	link    *link
	waiting sync.Map // of *waiter, by the key of its id
}

// waiter is a request that is answered or given up, whichever comes first.
type waiter struct {
	once     sync.Once
	answer   func(*message)
	answered chan struct{}
}

// exchange sends out by calling write, and waits for a request's answer.
func (x *mux) exchange(ctx context.Context, out outgoing, write func() error) error {
	if x.link.ctx.Err() != nil {
		return errGone
	}
	if !out.isRequest() {
		return write()
	}
	w := &waiter{answer: out.answer, answered: make(chan struct{})}
	x.waiting.Store(key(out.ID), w)
	defer x.waiting.CompareAndDelete(key(out.ID), w)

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
	var failed error
	w.once.Do(func() { failed = err })
	return failed
}

func (x *mux) receive(frame []byte) {
	x.link.receiveOrSkip(frame, func(m *message) {
		found, _ := x.waiting.Load(key(m.ID))
		if w, ok := found.(*waiter); ok {
			w.once.Do(func() {
				w.answer(m)
				close(w.answered)
			})
		} else if !present(m.ID) {
			x.link.conn.warn("the server reported an error", fmt.Errorf("%s", m.Error))
		}
	})
}
