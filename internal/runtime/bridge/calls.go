package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"
)

const (
	// discoverTimeout is how long a server that has taken server/discover may
	// stay silent. An old one may never answer, and the host needs an error
	// before it tries initialize.
	discoverTimeout = 2 * time.Second
	// orderTimeout is how long later messages wait for a notification to arrive.
	orderTimeout = 3 * time.Second
	// acceptTimeout bounds what a server should take at once.
	acceptTimeout = 10 * time.Second
	// handshakeTimeout leaves room for a server that starts on demand.
	handshakeTimeout = time.Minute
)

const notRepeated = "the tool may have run, so the call was not repeated"

// call is a request of the host's that awaits its answer.
type call struct {
	*message
	cancel context.CancelFunc
}

// question is a request of the server's that awaits the host's answer.
type question struct {
	*message
	from *link
}

// fromHost starts m on its way. Each message waits for the one before it to
// leave, but not for its answer.
func (c *Conn) fromHost(m *message) {
	if m.isAnswer() {
		// Out of turn: the message ahead may be waiting for this very answer.
		c.busy.Go(func() { c.answerServer(m) })
		return
	}
	if m.Method == methodCancelled {
		if m = c.cancel(m); m == nil {
			return
		}
	}
	ctx, cancel := context.WithCancel(c.ctx)
	pending := &call{m, cancel}
	if m.isRequest() && !c.track(pending) {
		cancel()
		c.busy.Go(func() { c.toHost(failure(m.ID, codeInvalidRequest, c.log.Prefix()+"this request id is in use")) })
		return
	}
	turn, next, failures := c.turn, make(chan struct{}), c.links.failures.Load()
	c.turn = next
	c.busy.Go(func() {
		defer cancel()
		pass := sync.OnceFunc(func() { close(next) })
		defer pass()
		<-turn
		if m.isRequest() {
			c.call(ctx, pending, failures, pass)
			return
		}
		// A server that sits on a notification must not hold up every later call.
		defer time.AfterFunc(orderTimeout, pass).Stop()
		c.notify(ctx, m)
	})
}

func (c *Conn) track(pending *call) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, taken := c.calls[key(pending.ID)]
	if !taken {
		c.calls[key(pending.ID)] = pending
	}
	return !taken
}

// settle reports whether the caller is the one to end a call.
func (c *Conn) settle(pending *call) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	id := key(pending.ID)
	if c.calls[id] != pending {
		return false
	}
	delete(c.calls, id)
	return true
}

// cancel abandons the call that a notification names. It returns the
// notification if the server needs it too.
func (c *Conn) cancel(m *message) *message {
	c.mu.Lock()
	pending := c.calls[key(m.params().RequestID)]
	c.mu.Unlock()
	if pending == nil || !c.settle(pending) {
		return nil
	}
	pending.cancel()
	if c.client.transport == "http" && pending.version() != "" {
		return nil // closing the request's stream has said it
	}
	return m
}

// call gets the host exactly one answer to a request. It calls pass once the
// next message may go.
func (c *Conn) call(ctx context.Context, pending *call, failures int64, pass func()) {
	out := outgoing{message: pending.message, sent: pass, answer: func(m *message) {
		if !c.settle(pending) {
			return
		}
		if m.failed() {
			m = c.masked(m)
		} else {
			c.links.remember(pending.message)
		}
		c.toHost(m)
		pass()
	}}
	var err error
	switch out.Method {
	case methodInitialize:
		err = c.initialize(ctx, out, failures)
	case methodDiscover:
		err = c.discover(ctx, out, failures)
	case methodListen:
		err = c.subscribe(ctx, out, failures)
	default:
		err = c.links.send(ctx, out, failures)
	}
	if err != nil && c.ctx.Err() == nil {
		out.answer(c.explain(out.message, err))
	}
}

// explain turns a fault into the answer to m. The server's own JSON-RPC error
// is kept, because hosts negotiate the protocol version by it.
func (c *Conn) explain(m *message, err error) *message {
	status, refused := errors.AsType[*statusError](err)
	if refused && status.rpc != nil {
		return refusal(m.ID, status.rpc)
	}
	text := err.Error()
	if m.Method == methodCallTool && (errors.Is(err, errBroken) || refused && status.code >= http.StatusInternalServerError) {
		text += "; " + notRepeated
	}
	return failure(m.ID, codeInternal, c.log.Prefix()+c.client.masker.Mask(text))
}

// masked returns an error answer without the credentials that the server quoted in it.
func (c *Conn) masked(m *message) *message {
	text := c.client.masker.Mask(string(m.Error))
	switch {
	case text == string(m.Error):
		return m
	case json.Valid([]byte(text)):
		return refusal(m.ID, []byte(text))
	}
	return failure(m.ID, codeInternal, text)
}

// notify passes a notification to the session that it is about, if that lives.
func (c *Conn) notify(ctx context.Context, m *message) {
	if m.Method == methodInitialized {
		c.links.remember(m)
	}
	if l := c.links.live(); l != nil {
		c.tell(ctx, l, m)
	}
}

func (c *Conn) answerServer(m *message) {
	c.mu.Lock()
	q, ok := c.asked[key(m.ID)]
	delete(c.asked, key(m.ID))
	c.mu.Unlock()
	if ok {
		c.tell(c.ctx, q.from, m)
	}
}

// tell sends a message that gets no answer.
func (c *Conn) tell(ctx context.Context, l *link, m *message) {
	err := within(ctx, handshakeTimeout, func(ctx context.Context) error { return l.send(ctx, outgoing{message: m}) })
	if err != nil && !errors.Is(err, errGone) {
		c.warn("a message to the server was lost", err)
	}
}

// fromServer passes on a request or notification.
func (c *Conn) fromServer(l *link, m *message) {
	c.mu.Lock()
	if m.isRequest() {
		c.asked[key(m.ID)] = question{m, l}
	} else if m.Method == methodCancelled {
		delete(c.asked, key(m.params().RequestID))
	}
	c.mu.Unlock()
	c.toHost(m)
}

// withdraw cancels the questions of a session that has ended. The next session
// will use the same ids, and must not get the answers.
func (c *Conn) withdraw(l *link) {
	var ended []*message
	c.mu.Lock()
	for id, q := range c.asked {
		if q.from == l {
			delete(c.asked, id)
			ended = append(ended, request(nil, methodCancelled, fmt.Appendf(nil, `{"requestId":%s,"reason":"the session ended"}`, q.ID)))
		}
	}
	c.mu.Unlock()
	for _, m := range ended {
		c.toHost(m)
	}
}

// within runs f with a time limit, and says so if that is why it failed.
func within(ctx context.Context, limit time.Duration, f func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := f(ctx)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return errSilent
	}
	return err
}
