package bridge

import (
	"context"
	"errors"
	"time"

	"github.com/mcpform/mcpform/internal/runtime/jsonrpc"
)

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
