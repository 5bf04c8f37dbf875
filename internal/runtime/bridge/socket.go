package bridge

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/coder/websocket"

	"github.com/mcpform/mcpform/internal/runtime/jsonrpc"
)

// socket is a WebSocket with one message to a frame, as the TypeScript and
// Python SDKs speak it.
type socket struct {
	*mux
	ws *websocket.Conn
}

// upgrader makes the opening request through the client, and keeps its fault,
// which the WebSocket library would wrap in the URL.
type upgrader struct {
	client *client
	err    error
}

func (u *upgrader) RoundTrip(req *http.Request) (resp *http.Response, _ error) {
	resp, u.err = u.client.do(req, true)
	return resp, u.err
}

func dialSocket(ctx context.Context, l *link) (session, error) {
	u := &upgrader{client: l.conn.client}
	//nolint:bodyclose // the library owns the response
	ws, _, err := websocket.Dial(ctx, u.client.url.String(), &websocket.DialOptions{
		HTTPClient:   &http.Client{Transport: u},
		Subprotocols: []string{"mcp"},
	})
	if err := cmp.Or(u.err, err); err != nil {
		return nil, err
	}
	ws.SetReadLimit(maxMessage)
	s := &socket{&mux{link: l}, ws}
	go s.read()
	return s, nil
}

func (s *socket) read() {
	defer s.ws.CloseNow() //nolint:errcheck // the connection has already failed
	for {
		_, frame, err := s.ws.Read(s.link.ctx)
		if errors.Is(err, websocket.ErrMessageTooBig) {
			err = errTooLarge
		}
		if err != nil {
			s.link.end(broken(err))
			return
		}
		s.receive(frame)
	}
}

func (s *socket) send(ctx context.Context, out outgoing) error {
	write := func() error {
		// Not ctx: cancelling a write closes the socket under every other call.
		abandon := context.AfterFunc(s.link.conn.ctx, func() { s.link.end(errBroken) })
		defer abandon()
		if err := s.ws.Write(s.link.ctx, websocket.MessageText, []byte(out.Raw)); err != nil {
			return broken(err)
		}
		out.sent()
		return nil
	}
	if out.Method == jsonrpc.Discover {
		return within(ctx, discoverTimeout, func(ctx context.Context) error { return s.exchange(ctx, out, write) })
	}
	return s.exchange(ctx, out, write)
}

func (s *socket) goodbye(ctx context.Context) {
	done := make(chan error, 1)
	go func() { done <- s.ws.Close(websocket.StatusNormalClosure, "") }()
	select {
	case <-done:
	case <-ctx.Done():
	}
}
