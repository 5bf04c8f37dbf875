package bridge

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/segmentio/encoding/json"
)

const (
	maxErrorBody = 64 << 10
	maxErrorText = 300
)

// statusError is an HTTP answer that reports a fault. Credentials that the
// server echoed in it are masked.
type statusError struct {
	code int
	text string
	// rpc is the JSON-RPC error object in the body, if the host should get it.
	rpc json.RawMessage
	fix string
}

func (c *client) readStatus(resp *http.Response) *statusError {
	defer discard(resp.Body)
	defer time.AfterFunc(closeTimeout, func() { discard(resp.Body) }).Stop()
	// The status says enough if the body cannot be had.
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody))
	if mediaType(resp) == "text/html" {
		body = nil
	}
	return c.newStatus(resp.StatusCode, body)
}

func (c *client) newStatus(code int, body []byte) *statusError {
	e := &statusError{code: code, text: c.masker.Mask(string(body))}
	m, _ := decode[message]([]byte(e.text))
	if object, ok := decode[rpcError](m.Error); ok && object.Code != 0 {
		e.text = object.Message
		if !e.denied() {
			e.rpc = m.Error
		}
	}
	switch {
	case e.code != http.StatusUnauthorized:
	case c.auth != nil:
		e.fix = "run `mcpform login " + c.connector + "`"
	case c.header.Get("Authorization") != "":
		e.fix = "check the connector's token"
	default:
		e.fix = `check the connector's headers or set its auth, to {type: "oauth"} if the server has a login`
	}
	return e
}

func (e *statusError) Error() string {
	s := strings.TrimSpace(fmt.Sprintf("the server answered HTTP %d %s", e.code, http.StatusText(e.code)))
	if text := strings.TrimSpace(e.text); text != "" {
		s += fmt.Sprintf(": %.*q", maxErrorText, text)
	}
	if e.fix != "" {
		s += "; " + e.fix
	}
	return s
}

func (e *statusError) denied() bool {
	return e.code == http.StatusUnauthorized || e.code == http.StatusForbidden
}

// is reports whether the request was rejected with this JSON-RPC code.
func (e *statusError) is(code int) bool {
	object, _ := decode[rpcError](e.rpc)
	return object.Code == code
}

// denial is an [Authorizer]'s account of a 401 or 403.
type denial struct{ error }

// wantsCredentials reports whether the server refused us for who we are.
func wantsCredentials(err error) bool {
	status, refused := errors.AsType[*statusError](err)
	_, explained := errors.AsType[denial](err)
	return explained || refused && status.denied()
}

// mayBeAboutSession reports whether a server that does not know the session might
// answer so. The specification says 404, but many servers say 400.
func mayBeAboutSession(err error) bool {
	e, ok := errors.AsType[*statusError](err)
	// These codes are about the request itself.
	if !ok || e.is(codeNoMethod) || e.is(codeInvalidParams) || e.is(codeInternal) {
		return false
	}
	return e.code == http.StatusNotFound || e.code == http.StatusBadRequest
}

// refusedForGood reports whether asking again for a stream is pointless.
func refusedForGood(err error) bool {
	e, ok := errors.AsType[*statusError](err)
	if !ok {
		return errors.Is(err, errNoStream) || errors.Is(err, errTooLarge)
	}
	switch e.code {
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return false
	}
	return e.code < http.StatusInternalServerError || e.code == http.StatusNotImplemented
}
