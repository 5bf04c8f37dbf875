package bridge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"
)

const (
	headerSession = "Mcp-Session-Id"
	headerVersion = "Mcp-Protocol-Version"
	headerLastID  = "Last-Event-Id"
	headerMethod  = "Mcp-Method"
	headerName    = "Mcp-Name"
	headerParam   = "Mcp-Param-"

	// maxResumes is how many attempts in a row may fail to pick up a call's stream.
	maxResumes = 4
)

// streamable is the Streamable HTTP transport. Up to 2025-11-25 it has a
// session, a stream for the server's own messages, and resuming. From
// 2026-07-28 it has none of those, and mirrors parts of a request in headers.
type streamable struct {
	link   *link
	client *client

	mu      sync.Mutex
	id      string
	version string
	mirrors map[string][]mirror // by tool
}

func dialStreamable(_ context.Context, l *link) (session, error) {
	return &streamable{link: l, client: l.conn.client, mirrors: map[string][]mirror{}}, nil
}

// header returns what every request in the session carries.
func (s *streamable) header() http.Header {
	s.mu.Lock()
	defer s.mu.Unlock()
	h := http.Header{}
	if s.id != "" {
		h.Set(headerSession, s.id)
	}
	if s.version != "" {
		h.Set(headerVersion, s.version)
	}
	return h
}

func (s *streamable) send(ctx context.Context, out outgoing) error {
	if out.isRequest() {
		out.sent() // each request has a stream to itself
	}
	if out.Method != methodInitialize && out.version() != "" {
		return s.sendStateless(ctx, out)
	}
	h := s.header()
	err := s.post(ctx, out, h)
	if h.Get(headerSession) != "" {
		return s.link.diagnose(ctx, out.message, s.client.url, h, err)
	}
	if status, ok := errors.AsType[*statusError](err); ok && out.Method == methodInitialize && status.rpc == nil &&
		(status.code == http.StatusNotFound || status.code == http.StatusMethodNotAllowed) {
		return fmt.Errorf(`%w; check the url, or set transport to "sse" for an older server`, err)
	}
	return err
}

// post sends a message and passes on what comes back.
func (s *streamable) post(ctx context.Context, out outgoing, h http.Header) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	h.Set("Accept", "application/json, text/event-stream")
	resp, err := s.client.post(ctx, out.message, s.client.url, h)
	if err != nil {
		return err
	}
	defer discard(resp.Body)
	if !out.isRequest() {
		return nil
	}
	giveUp := time.AfterFunc(discoverTimeout, func() { cancel(errSilent) })
	defer giveUp.Stop()
	switch out.Method {
	case methodDiscover:
	case methodInitialize:
		s.mu.Lock()
		s.id = resp.Header.Get(headerSession)
		s.mu.Unlock()
		fallthrough
	default:
		giveUp.Stop()
	}

	answered := false
	answer := func(m *message) {
		if !present(m.ID) && m.failed() {
			// On this stream it can mean no other request.
			m = s.link.conn.explain(out.message, s.client.newStatus(resp.StatusCode, m.raw))
		}
		if answered || key(m.ID) != key(out.ID) {
			return
		}
		answered = true
		if out.Method == methodInitialize && !m.failed() {
			s.begin(m)
		}
		out.answer(m)
		// A stream that is read to its end leaves its connection for the next call.
		giveUp.Reset(closeTimeout)
	}
	switch kind := mediaType(resp); kind {
	case "text/event-stream":
		err = s.follow(ctx, out, resp.Body, answer, &answered)
	case "application/json":
		err = s.readJSON(resp.Body, answer)
	default:
		err = fmt.Errorf("the server answered HTTP %d with content of type %q, not with MCP; check the url", resp.StatusCode, kind)
	}
	switch {
	case answered:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err == nil:
		return errors.New("the server's reply held no answer to the request")
	}
	return err
}

func (s *streamable) readJSON(body io.Reader, answer func(*message)) error {
	data, err := io.ReadAll(io.LimitReader(body, maxMessage+1))
	if len(data) > maxMessage {
		err = errTooLarge
	}
	if err != nil {
		return broken(err)
	}
	return s.link.receive(data, answer)
}

// follow reads a request's stream until it is answered, picking the stream up
// again where the server has numbered its events.
func (s *streamable) follow(ctx context.Context, out outgoing, body io.ReadCloser, answer func(*message), answered *bool) error {
	var at cursor
	var pause backoff
	err := s.read(body, &at, answer)
	for !*answered && at.id != "" && out.version() == "" && pause.attempts < maxResumes && !refusedForGood(err) && pause.wait(ctx, at.retry) {
		if body, err = s.resume(ctx, at); err != nil {
			continue
		}
		from, opened := at.id, time.Now()
		err = s.read(body, &at, answer)
		// A server that has clients poll may have nothing new for a long time.
		if at.id != from || at.retry > 0 || time.Since(opened) > steady {
			pause = backoff{}
		}
	}
	// Only the text: a 404 here does not mean that the request was turned away.
	return broken(errors.New(err.Error()))
}

func (s *streamable) read(body io.ReadCloser, at *cursor, answer func(*message)) error {
	defer discard(body)
	return newEvents(body, at).messages(func(frame []byte) { s.link.receiveOrSkip(frame, answer) })
}

func (s *streamable) resume(ctx context.Context, at cursor) (io.ReadCloser, error) {
	h := s.header()
	if at.id != "" {
		h.Set(headerLastID, at.id)
	}
	return s.client.stream(ctx, h)
}

// begin takes the result of the handshake.
func (s *streamable) begin(answer *message) {
	result, _ := decode[struct {
		Version string `json:"protocolVersion"`
	}](answer.Result)
	s.mu.Lock()
	s.version = result.Version
	s.mu.Unlock()
	go s.listen()
}

// listen keeps the server's own stream open, if it offers one. A refusal does
// not end the session, because servers without the stream answer 404 too; the
// next request finds out.
func (s *streamable) listen() {
	var at cursor
	var pause backoff
	for again := true; again; again = pause.wait(s.link.ctx, at.retry) {
		body, err := s.resume(s.link.ctx, at)
		if err == nil {
			from, opened := at.id, time.Now()
			err = s.read(body, &at, func(*message) {})
			s.link.doubt()
			if at.id != from || time.Since(opened) > steady {
				pause = backoff{}
			}
		}
		if refusedForGood(err) {
			if at.id == "" {
				return
			}
			at.id = "" // what was missed is lost, but a fresh stream may be had
		}
	}
}

func (s *streamable) canLapse() bool {
	return s.client.auth != nil || s.header().Get(headerSession) != ""
}

func (s *streamable) goodbye(ctx context.Context) {
	h := s.header()
	if h.Get(headerSession) == "" {
		return
	}
	// No fresh token: a host that kills us in mid-refresh would lose the login.
	// If the server refuses, it expires the session itself.
	token := s.client.lastToken()
	if resp, err := s.client.attempt(newRequest(ctx, http.MethodDelete, s.client.url, h, nil), token); err == nil { //nolint:bodyclose // discard closes it
		discard(resp.Body)
	}
}
