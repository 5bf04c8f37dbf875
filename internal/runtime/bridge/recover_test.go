package bridge

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpform/mcpform/internal/runtime/jsonrpc"
)

func TestCallCutOffByACrashIsNotRepeated(t *testing.T) {
	eachFlavour(t, func(t *testing.T, r *remote) {
		h := r.host(t)
		h.call(1, "hang", "")
		receive(t, r.started)
		r.kill()
		h.expect(`"id":1`, "mcpform: acme: the connection broke", "may have run")

		// The first may go out on a connection not yet known to be dead.
		id := 1
		eventually(t, "calls fail with the gateway's status", func() bool {
			id++
			h.call(id, "echo", "while down")
			return strings.Contains(h.expect(fmt.Sprintf(`"id":%d`, id), `"error"`), "HTTP 502")
		})

		r.start(t)
		for id := range 5 {
			h.call(100+id, "echo", "back")
		}
		for range 5 {
			h.expect(`"result"`, "back")
		}
		h.end()
		if hangs, echoes := r.hangs.Load(), r.echoes.Load(); hangs != 1 || echoes != 5 {
			t.Errorf("ran hang %d times and echo %d times, want 1 and 5", hangs, echoes)
		}
	})
}

func TestEachCallToAServerThatIsDownGetsAnError(t *testing.T) {
	t.Parallel()
	web := httptest.NewServer(nil)
	web.Close()
	for _, transport := range []string{"http", "sse", "ws"} {
		h := newHost(t, Config{Transport: transport, URL: web.URL})
		h.send(initialize, initialized)
		h.call(1, "echo", "")
		h.expect(`"id":0`, "cannot reach the server")
		if line := h.expect(`"id":1`, "cannot reach the server"); strings.Contains(line, "may have run") {
			t.Errorf("a call that never left: %s", line)
		}
		h.end()
	}
}

// awaitChange changes the server's tools until the host hears of it.
func (r *remote) awaitChange(t *testing.T, h *host) {
	eventually(t, "the host hears of a change", func() bool {
		mcp.AddTool(r.server.Load(), &mcp.Tool{Name: "new"}, func(context.Context, *mcp.CallToolRequest, any) (*mcp.CallToolResult, any, error) {
			return nil, nil, nil
		})
		select {
		case line := <-h.lines:
			return strings.Contains(line, "tools/list_changed")
		case <-time.After(50 * time.Millisecond):
			return false
		}
	})
}

func TestNotificationsAndSubscriptionsOutliveARestart(t *testing.T) {
	eachFlavour(t, func(t *testing.T, r *remote) {
		h := r.host(t)
		if r.version == modern {
			h.send(`{"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true},` + meta + `}}`)
		} else {
			for _, step := range [][2]string{{"subscribe", "x:dropped"}, {"subscribe", "x:kept"}, {"unsubscribe", "x:dropped"}} {
				h.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"resources/%s","params":{"uri":%q}}`, step[0], step[1]))
				h.expect(`"result"`)
			}
			receive(t, r.subscribed)
			receive(t, r.subscribed)
		}
		r.awaitChange(t, h)

		r.kill()
		r.start(t)
		if r.version == legacy {
			eventually(t, "a call works", func() bool {
				h.call(2, "echo", "back")
				line := h.expect()
				for !strings.Contains(line, `"id":2`) {
					line = h.expect()
				}
				return strings.Contains(line, "back")
			})
			if uri := receive(t, r.subscribed); uri != "x:kept" || len(r.subscribed) > 0 {
				t.Errorf("subscribed again to %s and %d more", uri, len(r.subscribed))
			}
			params := slices.Collect(r.server.Load().Sessions())[0].InitializeParams()
			if params.ClientInfo.Name != "host" {
				t.Errorf("the new session is for %q", params.ClientInfo.Name)
			}
		}
		r.awaitChange(t, h)
	})
}

func TestStreamResumesAfterTheLastWholeEvent(t *testing.T) {
	t.Parallel()
	var posts, polls atomic.Int64
	var closed atomic.Pointer[time.Time]
	h := newHost(t, Config{Transport: "http", URL: scriptedSession(t, func(w http.ResponseWriter, r *http.Request, _ *message) {
		switch {
		case r.Method == http.MethodPost:
			posts.Add(1)
			stream(w, "retry: 30\nid: 1\ndata:\n\nid: 2\ndata: {\"method\":\"notifications/progress\"}\n\nid: 3\ndata: {\"id\":1,\"res")
		case r.Header.Get(headerLastID) != "2" || time.Since(*closed.Load()) < 30*time.Millisecond:
			http.Error(w, "too soon, or from the wrong place", http.StatusBadRequest)
		case polls.Add(1) <= 2*maxResumes:
			stream(w, "")
		default:
			stream(w, "id: 3\ndata: {\"id\":1,\"result\":{}}\n\n")
		}
		closed.Store(new(time.Now()))
	})})
	h.handshake()
	h.call(1, "slow", "")
	h.expect("notifications/progress")
	h.expect(`{"id":1,"result":{}}`)
	if posts.Load() != 1 {
		t.Errorf("posted %d times", posts.Load())
	}
}

func TestCallThatCannotBeResumedIsNotRepeated(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusNotFound, http.StatusBadGateway} {
		var posts atomic.Int64
		h := newHost(t, Config{Transport: "http", URL: scriptedSession(t, func(w http.ResponseWriter, r *http.Request, _ *message) {
			if r.Method == http.MethodGet {
				w.WriteHeader(status)
				return
			}
			posts.Add(1)
			stream(w, "id: 1\n\n")
		})})
		h.handshake()
		h.call(1, "slow", "")
		h.expect(`"id":1`, "may have run", fmt.Sprint(status))
		if posts.Load() != 1 {
			t.Errorf("posted %d times", posts.Load())
		}
	}
}

func TestAnswerForAnEndedSessionDoesNotReachTheNext(t *testing.T) {
	t.Parallel()
	var calls atomic.Int64
	h := newHost(t, Config{Transport: "http", URL: scriptedSession(t, func(w http.ResponseWriter, _ *http.Request, m *message) {
		switch n := calls.Add(1); {
		case m.IsReply():
			t.Errorf("the new session got %s", m.Raw)
		case n == 1:
			stream(w, "data: {\"id\":5,\"method\":\"elicitation/create\"}\n\n")
		case m.Method == "ping" || m.Method == jsonrpc.ListTools:
			w.WriteHeader(http.StatusNotFound)
		default:
			reply(w, m, "{}")
		}
	})})
	h.handshake()
	h.call(1, "ask", "")
	h.expect("elicitation/create")
	h.expect(`"id":1`, `"error"`)
	h.call(2, "echo", "")
	contains(t, h.expect()+h.expect(), `"id":2,"result"`, `"notifications/cancelled","params":{"requestId":5`)
	h.send(`{"jsonrpc":"2.0","id":5,"result":{"action":"accept"}}`)
	h.end()
}

func TestWrongAddressOrTransportNamesTheFix(t *testing.T) {
	t.Parallel()
	page := script(t, func(w http.ResponseWriter, _ *http.Request, _ *message) { write(w, "text/html", "<html>") })
	missing := script(t, func(w http.ResponseWriter, r *http.Request, _ *message) { http.NotFound(w, r) })
	locked := script(t, func(w http.ResponseWriter, _ *http.Request, _ *message) { w.WriteHeader(http.StatusUnauthorized) })
	empty := script(t, func(w http.ResponseWriter, _ *http.Request, _ *message) { stream(w, ": hello\n\n") })
	api := script(t, func(w http.ResponseWriter, _ *http.Request, _ *message) {
		write(w, "application/json", `{"error":"no key"}`)
	})
	deep := script(t, func(w http.ResponseWriter, _ *http.Request, _ *message) {
		write(w, "application/json", `{"id":0,"result":`+strings.Repeat("[", 20<<20))
	})
	for _, tc := range [][3]string{
		{"http", api, `"error":{"code":-32603,"message":"mcpform: acme: the server answered HTTP 200`},
		{"http", deep, "not JSON-RPC"},
		{"http", page, "check the url"},
		{"sse", page, "check the url"},
		{"ws", page, "WebSocket"},
		{"http", missing, `set transport to \"sse\"`},
		{"sse", empty, `set transport to \"http\"`},
		{"ws", locked, "set its auth"},
	} {
		h := newHost(t, Config{Transport: tc[0], URL: tc[1]})
		h.send(initialize)
		h.expect(`"id":0`, tc[2])
	}
}
