package bridge

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
)

// sse is the HTTP+SSE transport of 2024-11-05: one event stream from the
// server, whose first event says where to post.
type sse struct {
	*mux
	endpoint *url.URL
}

func dialSSE(ctx context.Context, l *link) (session, error) {
	// The stream belongs to the link, but ctx limits the wait for it.
	defer context.AfterFunc(ctx, func() { l.end(errBroken) })()
	body, err := l.conn.client.stream(l.ctx, http.Header{})
	if err != nil {
		return nil, err
	}
	context.AfterFunc(l.ctx, func() { discard(body) })
	events := newEvents(body, &cursor{})
	s := &sse{mux: &mux{link: l}}
	for s.endpoint == nil {
		e, err := events.next()
		if err != nil {
			return nil, errors.New("the server's stream named no endpoint; " +
				`if it speaks Streamable HTTP, set transport to "http"`)
		}
		if e.name != "endpoint" {
			continue
		}
		base := l.conn.client.url
		s.endpoint, err = base.Parse(string(e.data))
		if err != nil || Origin(s.endpoint) != Origin(base) {
			return nil, errors.New("the server named an endpoint at another origin, " +
				"which must not get this connector's messages or credentials")
		}
		s.endpoint.User = base.User
	}
	go func() { l.end(broken(events.messages(s.receive))) }()
	return s, nil
}

func (s *sse) send(ctx context.Context, out outgoing) error {
	return s.exchange(ctx, out, func() error {
		out.sent() // some servers hold the POST until they have the answer
		resp, err := s.link.conn.client.post(ctx, out.message, s.endpoint, http.Header{})
		if err != nil {
			return s.link.diagnose(ctx, out.message, s.endpoint, http.Header{}, err)
		}
		defer discard(resp.Body)
		// Reading to the end frees the connection for the next message.
		_, _ = io.CopyN(io.Discard, resp.Body, maxErrorBody)
		return nil
	})
}

// goodbye has nothing to say: closing the stream ends the session.
func (s *sse) goodbye(context.Context) {}
