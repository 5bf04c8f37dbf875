package main

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcpform/mcpform/test/bridgetest"
)

// TestDoctor gives each script $HTTP, $SSE and $WS: servers with the tool "ping",
// which take the token "good-token".
func TestDoctor(t *testing.T) {
	params := paramsWithExits("doctor")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		for _, transport := range []string{"http", "sse", "ws"} {
			server := mcp.NewServer(&mcp.Implementation{Name: "remote"}, nil)
			mcp.AddTool(server, &mcp.Tool{Name: "ping"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
				return nil, nil, nil
			})
			handler := bridgetest.Handler(server, transport, nil)
			s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if got := r.Header.Get("Authorization"); got != "Bearer good-token" {
					http.Error(w, "refused "+got, http.StatusUnauthorized)
					return
				}
				handler.ServeHTTP(w, r)
			}))
			env.Defer(s.Close)
			env.Setenv(strings.ToUpper(transport), s.Listener.Addr().String())
		}
		return setup(env)
	}
	testscript.Run(t, params)
}
