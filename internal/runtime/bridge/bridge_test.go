package bridge

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpform/mcpform/internal/runtime/jsonrpc"
	"github.com/mcpform/mcpform/internal/runtime/secrets"
)

func (r *remote) connect(t *testing.T, opts *mcp.ClientOptions) *mcp.ClientSession {
	conn := open(t, Config{Transport: r.transport, URL: r.url, Log: secrets.NewMasker(io.Discard)})
	var pin *mcp.ClientSessionOptions
	if r.name == "ws" { // the others find their version by falling back
		pin = &mcp.ClientSessionOptions{ProtocolVersion: legacy}
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "host"}, opts).Connect(t.Context(), &mcp.IOTransport{Reader: conn, Writer: conn}, pin)
	must(t, err)
	return session
}

func TestClientGetsEachConcurrentAnswer(t *testing.T) {
	eachFlavour(t, func(t *testing.T, r *remote) {
		session := r.connect(t, nil)
		if got := session.InitializeResult().ProtocolVersion; got != r.version {
			t.Errorf("agreed on %s, want %s", got, r.version)
		}
		var calls sync.WaitGroup
		for i := range 30 {
			calls.Go(func() {
				want := strings.Repeat(fmt.Sprintf("%d é\n", i), i*i*20)
				result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "echo", Arguments: echoArgs{want}})
				if err != nil || result.Content[0].(*mcp.TextContent).Text != want {
					t.Errorf("call %d failed or got another's answer: %v", i, err)
				}
			})
		}
		calls.Wait()
	})
}

func TestServerCanAskTheHostDuringACall(t *testing.T) {
	eachFlavour(t, func(t *testing.T, r *remote) {
		mcp.AddTool(r.server.Load(), &mcp.Tool{Name: "ask"}, func(_ context.Context, req *mcp.CallToolRequest, _ any) (*mcp.CallToolResult, any, error) {
			if answer, ok := req.Params.InputResponses["q"].(*mcp.ElicitResult); ok {
				return textResult(answer.Action), nil, nil
			}
			return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"q": &mcp.ElicitParams{Message: "sure?"}}}, nil, nil
		})
		session := r.connect(t, &mcp.ClientOptions{ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "decline"}, nil
		}})
		if r.opts.JSONResponse {
			// The question comes down the server's own stream, so wait for that.
			eventually(t, "the stream is open", func() bool {
				return slices.Collect(r.server.Load().Sessions())[0].Ping(t.Context(), nil) == nil
			})
		}
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "ask"})
		must(t, err)
		contains(t, result.Content[0].(*mcp.TextContent).Text, "decline")
	})
}

func TestPipedLinesAreAnsweredBeforeTheEnd(t *testing.T) {
	t.Parallel()
	for _, f := range slices.DeleteFunc(flavours(), func(f flavour) bool { return f.version == modern }) {
		r := newRemote(t, f)
		h := newHost(t, Config{Transport: r.transport, URL: r.url})
		for _, b := range []byte(initialize + "\r\n\n" + initialized + "\n" + `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`) {
			_, err := h.conn.Write([]byte{b})
			must(t, err)
		}
		must(t, h.conn.CloseWrite())
		h.expect(`"protocolVersion"`)
		h.expect(`"echo"`)
		h.end()
		eventually(t, f.name+" session ends", func() bool { return len(slices.Collect(r.server.Load().Sessions())) == 0 })
	}
}

func TestCancellingStopsTheToolAndItsAnswer(t *testing.T) {
	eachFlavour(t, func(t *testing.T, r *remote) {
		h := r.host(t)
		h.call(1, "hang", "")
		receive(t, r.started)
		h.call(2, "echo", "not held up")
		h.expect(`"id":2`, "not held up")
		h.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
		receive(t, r.stopped)
		h.call(3, "echo", "still here")
		h.expect(`"id":3`, "still here")
		h.end()
	})
}

func TestCloseDoesNotWaitForACall(t *testing.T) {
	eachFlavour(t, func(t *testing.T, r *remote) {
		h := r.host(t)
		h.call(1, "hang", "")
		receive(t, r.started)
		must(t, h.conn.Close())
		h.end()
	})
}

func TestBadLinesFromTheHostGetErrors(t *testing.T) {
	t.Parallel()
	r := newRemote(t, flavours()[0])
	h := r.host(t)
	for _, line := range []string{"hello", "[]", "{}", `{"id":1,"method":"ping"} x`} {
		h.send(line)
		h.expect(`"id":null`, `"code":-32700`)
	}
	h.call(1, "hang", "")
	h.call(1, "echo", "")
	h.expect(`"code":-32600`)
	h.send(`[{"jsonrpc":"2.0","id":7,"method":"ping"},{"jsonrpc":"2.0","id":8,"method":"ping"}]`)
	contains(t, h.expect(`"result"`)+h.expect(`"result"`), `"id":7`, `"id":8`)
}

func TestMessagesKeepTheirBytes(t *testing.T) {
	t.Parallel()
	const sent = `{"id":"\u0061", "jsonrpc":"2.0","method":"x","params":{"n":12345678901234567890.50,"s":"<\u00e9>"}}`
	h := newHost(t, Config{Transport: "http", URL: script(t, func(w http.ResponseWriter, _ *http.Request, m *message) {
		write(w, "application/json; charset=utf-8", "{\r\n\"id\":\"a\",\n\"result\":"+m.Raw+"\n}\n")
	})})
	h.send(sent)
	if got, want := h.expect(), `{"id":"a","result":`+sent+`}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDiscoverFailsOnAnOldServer(t *testing.T) {
	t.Parallel()
	old := func(discovered http.HandlerFunc) func(http.ResponseWriter, *http.Request, *message) {
		return func(w http.ResponseWriter, r *http.Request, m *message) {
			if m.Method == jsonrpc.Discover {
				discovered(w, r)
			} else {
				reply(w, m, `{"protocolVersion":"2025-03-26"}`)
			}
		}
	}
	for name, handle := range map[string]func(http.ResponseWriter, *http.Request, *message){
		"http plain 400": old(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no", http.StatusBadRequest) }),
		"http 202":       old(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusAccepted) }),
		"http no id": old(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, `{"jsonrpc":"2.0","error":{"code":-32000,"message":"Server not initialized"},"id":null}`, http.StatusBadRequest)
		}),
		"http silent": old(func(w http.ResponseWriter, r *http.Request) { stream(w, ""); <-r.Context().Done() }),
		"ws wedged": func(w http.ResponseWriter, r *http.Request, _ *message) {
			ws, err := websocket.Accept(w, r, nil)
			if err != nil {
				return
			}
			_, first, err := ws.Read(r.Context())
			if err == nil && string(first) == initialize {
				err = ws.Write(r.Context(), websocket.MessageText, []byte(`{"id":0,"result":{"protocolVersion":"2024-11-05"}}`))
			}
			for err == nil {
				_, _, err = ws.Read(r.Context())
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHost(t, Config{Transport: strings.Fields(name)[0], URL: script(t, handle)})
			h.send(discover)
			h.expect(`"id":"d"`, `"error"`)
			h.handshake()
		})
	}
}

func TestOpenRefusesBadSettingsWithoutQuotingThem(t *testing.T) {
	for want, cfg := range map[string]Config{
		"url is not":        {Transport: "http", URL: "https://a b/hunter2"},
		"valid http":        {Transport: "http", URL: "example.test/hunter2"},
		"unknown transport": {Transport: "grpc", URL: "https://example.test"},
		`header "X-Key"`:    {Transport: "ws", URL: "wss://example.test", Header: http.Header{"X-Key": {"hunter2\r\nX-Other: 1"}}},
	} {
		cfg.Log = secrets.NewMasker(io.Discard)
		if _, err := Open(cfg); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
