package bridge

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/mcpform/mcpform/internal/runtime/jsonrpc"
)

// script serves a handler that gets each request's message, which is empty for a GET.
func script(t *testing.T, handle func(http.ResponseWriter, *http.Request, *message)) string {
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		handle(w, r, jsonrpc.New(string(body)))
	}))
	t.Cleanup(web.Close)
	return web.URL
}

// scriptedSession is script with the handshake done for it, and no stream of its own.
func scriptedSession(t *testing.T, handle func(http.ResponseWriter, *http.Request, *message)) string {
	return script(t, func(w http.ResponseWriter, r *http.Request, m *message) {
		switch {
		case m.Method == jsonrpc.Initialize:
			w.Header().Set(headerSession, "s1")
			reply(w, m, `{"protocolVersion":"2025-06-18"}`)
		case m.Method == jsonrpc.Initialized:
			w.WriteHeader(http.StatusAccepted)
		case r.Method != http.MethodPost && r.Header.Get(headerLastID) == "":
			w.WriteHeader(http.StatusMethodNotAllowed)
		default:
			handle(w, r, m)
		}
	})
}

func reply(w http.ResponseWriter, m *message, result string) {
	write(w, "application/json", fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, m.ID, result))
}

func stream(w http.ResponseWriter, text string) { write(w, "text/event-stream", text) }

func write(w http.ResponseWriter, kind, text string) {
	w.Header().Set("Content-Type", kind)
	_, _ = io.WriteString(w, text)
	w.(http.Flusher).Flush()
}
