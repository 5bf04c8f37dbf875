package bridge

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/mcpform/mcpform/internal/runtime/jsonrpc"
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

// question is a request of the server's that awaits the host's answer.
type question struct {
	id   string
	from *link
}

// fromHost starts m on its way. Each message waits for the one before it to
// leave, but not for its answer.
func (c *Conn) fromHost(m *message) {
	if m.IsReply() {
		// Out of turn: the message ahead may be waiting for this very answer.
		c.busy.Go(func() { c.answerServer(m) })
		return
	}
	if m.Method == jsonrpc.Cancelled {
		passOn := c.cancel(m.CancelledID())
		if !passOn {
			return
		}
	}
	if m.IsRequest() && c.calls.Peek(m.ID) != nil {
		c.refuse(m.ID, jsonrpc.CodeInvalidRequest, "this request id is in use")
		return
	}
	ctx, cancel := context.WithCancel(c.ctx)
	turn, next := c.turn, make(chan struct{})
	c.turn = next
	pass := sync.OnceFunc(func() { close(next) })
	out := &outgoing{message: m, sent: pass, cancel: cancel, failures: c.links.failures.Load()}
	if m.IsRequest() {
		c.calls.Add(m.ID, out)
	}
	c.busy.Go(func() {
		defer cancel()
		defer pass()
		<-turn
		if m.IsRequest() {
			c.call(ctx, out)
			return
		}
		// A server that sits on a notification must not hold up every later call.
		defer time.AfterFunc(orderTimeout, pass).Stop()
		c.notify(ctx, m)
	})
}

// refuse answers in the background, since the host may not read until it has written.
func (c *Conn) refuse(id string, code int, reason string) {
	c.busy.Go(func() { c.toHost(jsonrpc.Failure(id, code, c.log.Prefix()+reason)) })
}

// cancel abandons a call, and reports whether the server has yet to be told.
func (c *Conn) cancel(id string) bool {
	pending := c.calls.Take(id)
	if pending == nil {
		return false
	}
	pending.cancel()
	// In the stateless protocol, closing the request's stream has said it.
	return c.client.Transport != "http" || pending.Version() == ""
}

// call gets the host exactly one answer to a request.
func (c *Conn) call(ctx context.Context, pending *outgoing) {
	out := *pending
	out.answer = func(m *message) {
		wanted := c.calls.Remove(pending.ID, pending)
		if !wanted {
			return
		}
		if m.Failed() {
			m = c.masked(m)
		} else {
			c.links.remember(pending.message)
		}
		c.toHost(m)
		pending.sent()
	}
	var err error
	switch out.Method {
	case jsonrpc.Initialize:
		err = c.initialize(ctx, out)
	case jsonrpc.Discover:
		err = c.discover(ctx, out)
	case jsonrpc.Listen:
		err = c.subscribe(ctx, out)
	default:
		err = c.links.send(ctx, out)
	}
	if err != nil && c.ctx.Err() == nil {
		out.answer(c.explain(out.message, err))
	}
}

// notify passes a notification to the session that it is about, if that lives.
func (c *Conn) notify(ctx context.Context, m *message) {
	if m.Method == jsonrpc.Initialized {
		c.links.remember(m)
	}
	if l := c.links.live(); l != nil {
		c.tell(ctx, l, m)
	}
}

func (c *Conn) answerServer(m *message) {
	q := c.asked.Take(m.ID)
	if q.from != nil {
		c.tell(c.ctx, q.from, m)
	}
}

// tell sends a message that gets no answer.
func (c *Conn) tell(ctx context.Context, l *link, m *message) {
	err := within(ctx, handshakeTimeout, func(ctx context.Context) error {
		_, err := deliver(ctx, l, m)
		return err
	})
	if err != nil && !errors.Is(err, errGone) {
		c.warn("a message to the server was lost", err)
	}
}

// fromServer passes on a request or notification.
func (c *Conn) fromServer(l *link, m *message) {
	if m.IsRequest() {
		c.asked.Take(m.ID) // the host's answer will be to the newer question
		c.asked.Add(m.ID, question{m.ID, l})
	} else if m.Method == jsonrpc.Cancelled {
		c.asked.Take(m.CancelledID())
	}
	c.toHost(m)
}

// withdraw cancels the questions of a session that has ended. The next session
// will use the same ids, and must not get the answers.
func (c *Conn) withdraw(l *link) {
	ended := c.asked.TakeIf(func(q question) bool { return q.from == l })
	for _, q := range ended {
		c.toHost(jsonrpc.Cancel(q.id, "the session ended"))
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

// discover passes on a newer host's first request, and makes sure that it ends.
func (c *Conn) discover(ctx context.Context, out outgoing) error {
	if c.client.Transport == "sse" {
		// Some servers of that age drop the session on a method they do not know.
		const why = "the sse transport predates server/discover; use initialize"
		out.answer(jsonrpc.Failure(out.ID, jsonrpc.CodeNoMethod, c.log.Prefix()+why))
		return nil
	}
	c.denied.Store(nil)
	err := within(ctx, acceptTimeout, func(ctx context.Context) error { return c.links.send(ctx, out) })
	if wantsCredentials(err) {
		c.denied.Store(&err)
	}
	return err
}

// initialize starts a session, on a connection that server/discover has not upset.
func (c *Conn) initialize(ctx context.Context, out outgoing) error {
	c.links.reset()
	out.sent = func() {} // what follows needs the session
	err := within(ctx, handshakeTimeout, func(ctx context.Context) error { return c.links.send(ctx, out) })
	// A host falls back to this on any error and shows only the last. A new
	// server's complaint about the old handshake would hide that it wants a login.
	denied := c.denied.Swap(nil)
	if denied != nil && refusedForGood(err) {
		return *denied
	}
	return err
}

// subscribe keeps a subscription open across broken connections. A host renews
// one only when its server's process exits, and this process does not.
func (c *Conn) subscribe(ctx context.Context, out outgoing) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.open, cancel)()

	err := c.links.send(ctx, out)
	if !errors.Is(err, errBroken) && ctx.Err() == nil {
		return err
	}
	var pause backoff
	for err != nil {
		if err := pause.wait(ctx, 0); err != nil {
			break
		}
		opened := time.Now()
		out.failures = c.links.failures.Load()
		err = c.links.send(ctx, out)
		if refusedForGood(err) {
			return err
		}
		if time.Since(opened) > steady {
			pause = backoff{}
		}
	}
	return nil
}
