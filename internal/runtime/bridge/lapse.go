package bridge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/mcpform/mcpform/internal/runtime/jsonrpc"
)

// A refusal does not show that a tool has not run: a session or a token may lapse during
// the call, and a tool may answer 401 or 404 itself. So a refused call is never sent again.
// A harmless request goes ahead of a call that is likely to be refused, and that one may be.

const (
	// idleLimit is how long after a request its session and token are taken to hold.
	idleLimit = 5 * time.Second
	// checkTimeout is how long a call waits for the request that goes ahead of it.
	checkTimeout = 3 * time.Second
)

// doubt has the next call check the session first.
func (l *link) doubt() { l.lastUsed.Store(0) }

// request sends a request. Before a call it checks a session that has been idle or is in doubt.
func (l *link) request(ctx context.Context, out outgoing) error {
	now := time.Now().UnixNano() // the wall clock, which runs on while a laptop sleeps
	last := l.lastUsed.Swap(now)
	if out.Method == jsonrpc.CallTool && time.Duration(now-last) > idleLimit && l.canLapse() {
		if err := l.check(ctx, out.message); err != nil {
			return err
		}
	}
	err := l.send(ctx, out)
	if err != nil {
		l.doubt()
	}
	return err
}

// canLapse reports whether the server may drop the session or its token without a word.
func (l *link) canLapse() bool {
	if s, ok := l.session.(*streamable); ok {
		return s.client.Auth != nil || s.header().Get(headerSession) != ""
	}
	return l.conn.client.Transport == "sse"
}

// check sends a request that runs nothing, which renews a lapsed token on its way.
// It fails only if the session is over or the user has to log in.
func (l *link) check(ctx context.Context, call *message) error {
	method, params := "ping", ""
	if call.Version() != "" {
		method, params = jsonrpc.Discover, `{"_meta":`+call.Params.Get("_meta").Raw+`}`
	}
	limited, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	_, err := deliver(limited, l, ownRequest(method, params))
	if errors.Is(err, errBroken) {
		// A restart or a sleep leaves dead connections behind, which tell nothing.
		l.conn.client.http.CloseIdleConnections()
		_, err = deliver(limited, l, ownRequest(method, params))
	}
	if _, denied := errors.AsType[denial](err); denied || errors.Is(err, errGone) {
		return err
	}
	return ctx.Err()
}

// diagnose looks into the fault of m, which was posted in a session. If the session
// is over it returns [errGone], except for a call.
func (l *link) diagnose(ctx context.Context, m *message, to *url.URL, h http.Header, err error) error {
	if !mayBeAboutSession(err) {
		return err
	}
	// The fault may be about m alone. Even a server that lacks ping lists its tools.
	second := jsonrpc.ListTools
	if m.Method == jsonrpc.ListTools {
		second = "ping"
	}
	ctx, cancel := context.WithTimeout(ctx, acceptTimeout)
	defer cancel()
	resp, secondErr := l.conn.client.post(ctx, ownRequest(second, ""), to, h) //nolint:bodyclose // discard closes it
	if secondErr == nil {
		discard(resp.Body)
	}
	switch {
	case !mayBeAboutSession(secondErr):
		return err
	case m.Method != jsonrpc.CallTool:
		return fmt.Errorf("%w: %w", errGone, err)
	}
	l.end(errBroken)
	return fmt.Errorf("%s; the session has ended and the next call gets a new one, but %s", err.Error(), notRepeated)
}
