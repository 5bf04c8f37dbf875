package bridge

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
)

// A status does not tell who refused a message. A tool that has run may answer 400,
// 401 or 404 just as the checks in front of it do. Those checks refuse a harmless
// request in the same words, and a tool cannot, so that is the proof that we ask for.

// letter is a message with its address.
type letter struct {
	*message
	url    *url.URL
	header http.Header
}

// post sends a message. If the server refuses its token, it goes once more with another.
func (c *client) post(ctx context.Context, l letter) (*http.Response, error) {
	return c.do(l.request(ctx), func(token string, refusal *statusError) bool {
		return l.Method != methodCallTool || refusal.equals(c.probe(ctx, l, token))
	})
}

func (l letter) request(ctx context.Context) *http.Request {
	l.header.Set("Content-Type", "application/json")
	return newRequest(ctx, http.MethodPost, l.url, l.header, l.raw)
}

// probe sends a harmless request the way that l went, and returns its refusal, if any.
func (c *client) probe(ctx context.Context, l letter, token string) *statusError {
	ctx, cancel := context.WithTimeout(ctx, acceptTimeout)
	defer cancel()
	resp, err := c.attempt(l.harmless().request(ctx), token)
	if err != nil {
		return nil
	}
	if resp.StatusCode < http.StatusMultipleChoices {
		discard(resp.Body)
		return nil
	}
	return c.readStatus(resp)
}

// harmless returns a request that runs nothing, for the same address and session.
func (l letter) harmless() letter {
	method := "ping"
	if l.Method == methodCallTool {
		method = methodListTools // which even a server that lacks ping has
	}
	header := l.header.Clone()
	var params []byte
	if l.version() != "" {
		params = fmt.Appendf(nil, `{"_meta":%s}`, l.params().Meta)
		header.Set(headerMethod, method)
		maps.DeleteFunc(header, func(name string, _ []string) bool {
			return name == headerName || strings.HasPrefix(name, headerParam)
		})
	}
	return letter{request(quote("mcpform-"+rand.Text()), method, params), l.url, header}
}

// checkSession looks into the fault of a message that was posted in a session. It
// returns [errGone] only if the server turned it away for that session.
func (l *link) checkSession(ctx context.Context, sent letter, err error) error {
	refusal, _ := errors.AsType[*statusError](err)
	if !refusal.mayBeAboutSession() {
		return err
	}
	client := l.conn.client
	second := client.probe(ctx, sent, client.lastToken())
	if refusal.equals(second) {
		return fmt.Errorf("%w: %w", errGone, err)
	}
	if second.mayBeAboutSession() {
		l.end(errBroken) // it is over, but perhaps only since the message ran
	}
	return err
}
