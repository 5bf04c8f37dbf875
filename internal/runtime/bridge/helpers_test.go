package bridge

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpform/mcpform/internal/runtime/secrets"
	"github.com/mcpform/mcpform/test/bridgetest"
)

const (
	patience = 20 * time.Second
	legacy   = "2025-11-25"
	modern   = "2026-07-28"

	initialize  = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"host","version":"1"}}}`
	initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	meta        = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
	discover    = `{"jsonrpc":"2.0","id":"d","method":"server/discover","params":{` + meta + `}}`
)

// flavour is a transport with a generation of the protocol.
type flavour struct {
	name, transport, version string
	opts                     mcp.StreamableHTTPOptions
}

func flavours() []flavour {
	return []flavour{
		{"http", "http", legacy, mcp.StreamableHTTPOptions{}},
		{"http-json", "http", legacy, mcp.StreamableHTTPOptions{JSONResponse: true}},
		{"http-stateless", "http", modern, mcp.StreamableHTTPOptions{Stateless: true, PropagateRequestCancellation: true}},
		{"sse", "sse", legacy, mcp.StreamableHTTPOptions{}},
		{"ws", "ws", legacy, mcp.StreamableHTTPOptions{}},
		{"ws-stateless", "ws", modern, mcp.StreamableHTTPOptions{}},
	}
}

func eachFlavour(t *testing.T, test func(*testing.T, *remote)) {
	t.Parallel()
	for _, f := range flavours() {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			test(t, newRemote(t, f))
		})
	}
}

// remote is an SDK server that can be killed and started again at one address.
type remote struct {
	flavour
	url    string
	server atomic.Pointer[mcp.Server]
	// echoes and hangs count calls; started and stopped follow each "hang".
	echoes, hangs    atomic.Int64
	started, stopped chan struct{}
	subscribed       chan string

	mu      sync.Mutex
	handler http.Handler // nil while down
	conns   []net.Conn
}

type echoArgs struct {
	Text string `json:"text"`
}

func newRemote(t *testing.T, f flavour) *remote {
	r := &remote{flavour: f, started: make(chan struct{}, 9), stopped: make(chan struct{}, 9), subscribed: make(chan string, 9)}
	r.start(t)
	web := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		r.mu.Lock()
		handler := r.handler
		r.mu.Unlock()
		if handler == nil {
			http.Error(w, "no backend", http.StatusBadGateway)
			return
		}
		handler.ServeHTTP(w, req)
	}))
	web.Config.ConnState = func(conn net.Conn, state http.ConnState) {
		r.mu.Lock()
		defer r.mu.Unlock()
		if state == http.StateNew {
			r.conns = append(r.conns, conn)
		}
	}
	web.Start()
	t.Cleanup(web.Close)
	r.url = web.URL
	return r
}

func (r *remote) start(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "remote"}, &mcp.ServerOptions{
		SubscribeHandler:   func(_ context.Context, req *mcp.SubscribeRequest) error { r.subscribed <- req.Params.URI; return nil },
		UnsubscribeHandler: func(context.Context, *mcp.UnsubscribeRequest) error { return nil },
	})
	mcp.AddTool(server, &mcp.Tool{Name: "echo"}, func(_ context.Context, _ *mcp.CallToolRequest, in echoArgs) (*mcp.CallToolResult, any, error) {
		r.echoes.Add(1)
		return textResult(in.Text), nil, nil
	})
	mcp.AddTool(server, &mcp.Tool{Name: "hang"}, func(ctx context.Context, _ *mcp.CallToolRequest, _ echoArgs) (*mcp.CallToolResult, any, error) {
		r.hangs.Add(1)
		r.started <- struct{}{}
		select {
		case <-ctx.Done():
			r.stopped <- struct{}{}
		case <-t.Context().Done():
		}
		return textResult("late"), nil, nil
	})
	r.server.Store(server)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.handler = bridgetest.Handler(server, r.transport, &r.opts)
}

// kill drops every connection and forgets every session, as a crash would.
func (r *remote) kill() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.handler = nil
	for _, conn := range r.conns {
		discard(conn)
	}
	r.conns = nil
}

func textResult(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

// host drives a bridge line by line.
type host struct {
	t     *testing.T
	conn  *Conn
	lines chan string
	log   logBuffer
	meta  string // what each request's parameters end with
}

type logBuffer struct {
	mu sync.Mutex
	b  bytes.Buffer
}

func (l *logBuffer) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.b.Write(p)
}

func (l *logBuffer) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.b.String()
}

func open(t *testing.T, cfg Config) *Conn {
	t.Helper()
	cfg.Connector = "acme"
	conn, err := Open(cfg)
	must(t, err)
	t.Cleanup(func() { must(t, conn.Close()) })
	return conn
}

func newHost(t *testing.T, cfg Config) *host {
	h := &host{t: t, lines: make(chan string, 1000)}
	cfg.Log = secrets.NewMasker(&h.log)
	h.conn = open(t, cfg)
	go func() {
		defer close(h.lines)
		for r := bufio.NewReader(h.conn); ; {
			line, err := r.ReadString('\n')
			if err != nil {
				return
			}
			h.lines <- strings.TrimSuffix(line, "\n")
		}
	}()
	return h
}

// host returns a host that has shaken hands with r.
func (r *remote) host(t *testing.T) *host {
	h := newHost(t, Config{Transport: r.transport, URL: r.url})
	if r.version == modern {
		h.meta = "," + meta
		h.send(discover)
		h.expect(`"supportedVersions"`)
		return h
	}
	h.handshake()
	return h
}

func (h *host) handshake() {
	h.t.Helper()
	h.send(initialize, initialized)
	h.expect(`"id":0`, `"protocolVersion"`)
}

func (h *host) send(lines ...string) {
	h.t.Helper()
	_, err := io.WriteString(h.conn, strings.Join(lines, "\n")+"\n")
	must(h.t, err)
}

func (h *host) call(id int, tool, text string) {
	h.t.Helper()
	h.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":{"text":%q}%s}}`, id, tool, text, h.meta))
}

// expect returns the next line, which must hold every part.
func (h *host) expect(parts ...string) string {
	h.t.Helper()
	line := receive(h.t, h.lines)
	contains(h.t, line, parts...)
	return line
}

// end closes the host's side, and checks that nothing more was on its way.
func (h *host) end() {
	h.t.Helper()
	must(h.t, h.conn.CloseWrite())
	if line := receive(h.t, h.lines); line != "" {
		h.t.Fatalf("unexpected line %s", line)
	}
}

func receive[T any](t *testing.T, ch <-chan T) T {
	t.Helper()
	select {
	case v := <-ch:
		return v
	case <-time.After(patience):
		t.Fatal("timed out")
		panic("unreachable")
	}
}

func eventually(t *testing.T, what string, ok func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !ok(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out waiting until " + what)
		}
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("want %s in %.600s", part, text)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
