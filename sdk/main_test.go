package sdk_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/goleak"

	"github.com/mcpform/mcpform/sdk"
	"github.com/mcpform/mcpform/test/claudetest"
)

// serveVariable makes the test binary a stdio server.
const serveVariable = "SDK_TEST_SERVE"

func TestMain(m *testing.M) {
	claudetest.Main()
	if os.Getenv(serveVariable) != "" {
		serve()
		return
	}
	goleak.VerifyTestMain(m)
}

type pair struct {
	A int64 `json:"a" jsonschema:"the first number"`
	B int64 `json:"b"`
}

func addTool() *sdk.Tool {
	return sdk.NewTool("add", "Add numbers", func(_ context.Context, in pair) (string, error) { return fmt.Sprint(in.A + in.B), nil })
}

// simple makes a tool without arguments.
func simple[Out any](name string, handler func(context.Context) (Out, error)) *sdk.Tool {
	return sdk.NewTool(name, "", func(ctx context.Context, _ struct{}) (Out, error) { return handler(ctx) })
}

func returning[Out any](name string, out Out) *sdk.Tool {
	return simple(name, func(context.Context) (Out, error) { return out, nil })
}

// blocking makes the tool "wait", which runs until it is cancelled.
func blocking() (tool *sdk.Tool, started, ended chan struct{}) {
	started, ended = make(chan struct{}), make(chan struct{})
	return simple("wait", func(ctx context.Context) (string, error) {
		close(started)
		<-ctx.Done()
		close(ended)
		return "", ctx.Err()
	}), started, ended
}

func serverOf(tools ...*sdk.Tool) *sdk.Server { return sdk.NewServer("test", sdk.WithTools(tools...)) }

func connect(t testing.TB, server *sdk.Server) *mcp.ClientSession {
	t.Helper()
	session, err := server.Connect(t.Context())
	must(t, err)
	t.Cleanup(func() { must(t, session.Close()) })
	return session
}

func call(t testing.TB, session *mcp.ClientSession, tool, arguments string) *mcp.CallToolResult {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	must(t, err)
	return result
}

func text(result *mcp.CallToolResult) string {
	if len(result.Content) == 0 {
		return ""
	}
	return result.Content[0].(*mcp.TextContent).Text
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func says(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			t.Errorf("%q is not in: %v", part, got)
		}
	}
}
