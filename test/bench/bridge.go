package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpform/mcpform/test/bridgetest"
)

// Bridge compares "mcpform serve", telemetry on, with mcp-remote in front of one
// loopback server. Times include the server's own work, and mcp-remote is spared npx.
func (s *suite) Bridge() error {
	h, err := s.newHome(nil)
	if err != nil {
		return err
	}
	type input struct {
		Text string `json:"text"`
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "echo", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "echo"}, func(_ context.Context, _ *mcp.CallToolRequest, in input) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: in.Text}}}, nil, nil
	})
	for _, transport := range []string{"http", "sse"} {
		// On one path only: mcp-remote looks for OAuth metadata, and must get a quick 404.
		mux := http.NewServeMux()
		mux.Handle("/mcp", bridgetest.Handler(server, transport, nil))
		web := httptest.NewServer(mux)
		defer web.Close()
		ways := [][]string{
			{"mcpform", "serve", "--connector", "echo", "--host", "bench", "--transport", transport, "--url", web.URL + "/mcp"},
			{"mcp-remote", web.URL + "/mcp", "--transport", transport + "-only", "--allow-http", "--silent"},
		}
		table("Bridge over "+transport, "Measure", "mcpform", "mcp-remote", "Ratio")
		var direct func(size, n int) trial
		if transport == "http" {
			direct = directCalls(web.URL + "/mcp")
		}
		if err := h.bridgeStarts(ways); err != nil {
			return err
		}
		if err := h.bridgeCalls(ways, direct); err != nil {
			return err
		}
	}
	return nil
}

func (h home) bridgeStarts(ways [][]string) error {
	var trials []trial
	for _, argv := range ways {
		trials = append(trials, func() (time.Duration, error) {
			c, err := h.startBridge(argv)
			if err != nil {
				return 0, err
			}
			took := time.Since(c.started)
			return took, c.close()
		})
	}
	t, err := race(11, trials...)
	if err == nil {
		row("Start to list of tools", ms(t[0]), ms(t[1]), ratio(t[1], t[0]))
	}
	return err
}

// directCalls posts to the server with no bridge, which shows the server's own share of a call.
func directCalls(url string) func(size, n int) trial {
	session := ""
	post := func(request []byte) ([]byte, error) {
		req, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(request))
		if err != nil {
			return nil, err
		}
		req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Mcp-Session-Id": {session}}
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			return nil, err
		}
		defer resp.Body.Close()
		session = cmp.Or(session, resp.Header.Get("Mcp-Session-Id"))
		return io.ReadAll(resp.Body)
	}
	_, _ = post([]byte(initialize)) // without a session, the first call fails
	_, _ = post([]byte(initialized))
	return func(size, n int) trial {
		return func() (time.Duration, error) { return echoCalls(size, n, post) }
	}
}

const (
	initialize  = `{"jsonrpc":"2.0","id":"a","method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`
	initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
)

func (h home) bridgeCalls(ways [][]string, direct func(size, n int) trial) (err error) {
	var clients []*echoClient
	for _, argv := range ways {
		c, startErr := h.startBridge(argv)
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, c.close()) }()
		clients = append(clients, c)
	}
	memory := func(when string) error {
		ours, ourErr := clients[0].peak()
		theirs, theirErr := clients[1].peak()
		row("Peak memory "+when, mb(ours), mb(theirs), ratio(theirs, ours))
		return errors.Join(ourErr, theirErr)
	}
	calls := func(name string, size, n int) error {
		calling := func(c *echoClient) trial { return func() (time.Duration, error) { return c.call(size, n) } }
		trials := []trial{calling(clients[0]), calling(clients[1])}
		if direct != nil {
			trials = append(trials, direct(size, n))
		}
		t, err := race(21, trials...)
		if err != nil {
			return err
		}
		if row(name, micros(t[0]), micros(t[1]), ratio(t[1], t[0])); direct != nil {
			row("Of that, added to a direct call ("+micros(t[2])+")", micros(t[0]-t[2]), micros(t[1]-t[2]), ratio(t[1]-t[2], t[0]-t[2]))
		}
		return nil
	}
	return errors.Join(memory("after the start"), calls("Small call", 20, 200), calls("100 KB call", 100_000, 10), memory("after the calls"))
}

// startBridge shakes hands and lists the tools, as a host does first.
func (h home) startBridge(argv []string) (*echoClient, error) {
	c, err := h.startEcho(argv)
	if err != nil {
		return nil, err
	}
	for _, step := range []struct{ send, want string }{
		{initialize, `"serverInfo"`},
		{initialized + "\n" + `{"jsonrpc":"2.0","id":"b","method":"tools/list"}`, `"echo"`},
	} {
		_, sendErr := io.WriteString(c.in, step.send+"\n")
		reply, err := c.out.ReadSlice('\n')
		if !bytes.Contains(reply, []byte(step.want)) {
			return nil, errors.Join(fmt.Errorf("%s: wrong reply %.200q", argv[0], reply), sendErr, err, c.close())
		}
	}
	return c, nil
}
