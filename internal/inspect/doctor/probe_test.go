//go:build unix

package doctor

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpform/mcpform/schema"
)

// TestMain lets the test binary be a server with the tool "ping", and the flaw that its last argument names.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != "server" {
		os.Exit(m.Run())
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "ping"},
		func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return nil, nil, nil
		})
	switch os.Args[2] {
	case "crashes":
		os.Exit(3)
	case "chats":
		fmt.Println("Listening ...")
	case "refuses-initialize":
		server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
			return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
				if method == "initialize" {
					return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "unknown method"}
				}
				return next(ctx, method, request)
			}
		})
	}
	_ = server.Run(context.Background(), &mcp.StdioTransport{}) // it ends with its input
}

func TestWhatAProbeFinds(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	locked := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer locked.Close()
	server := func(flaw, more string) string {
		return stdio(fmt.Sprintf(`command: %q, args: ["server", %q], %s`, self, flaw, more))
	}
	at := `server: {transport: "http", url: "` + locked.URL + `"`
	for name, c := range map[string]struct{ connector, want string }{
		"nothing":        {server("none", `tools: exclude: ["ping"]`), ""},
		"a crash":        {server("crashes", ""), "error probe...exited with status 3"},
		"a log":          {server("chats", ""), "warning stdout...more than JSON-RPC"},
		"a new protocol": {server("refuses-initialize", ""), "warning protocol...refuses initialize"},
		"a typo":         {server("none", `tools: exclude: ["pign"]`), `warning filter..."pign", which matches no tool...ping`},
		"a login":        {at + `}`, "info login...wants a login"},
		"a bad token":    {at + `, auth: {type: "bearerEnv", bearerEnvVar: "TOKEN"}}`, "error probe...401"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScratch(t)
			s.probe, s.env = true, s.env.With("TOKEN", "a-wrong-token")
			m := s.apply(schema.Project, "codex", c.connector)
			s.expect(s.findings(m, "app", "probe", "stdout", "protocol", "filter", "login"), c.want)
		})
	}
}
