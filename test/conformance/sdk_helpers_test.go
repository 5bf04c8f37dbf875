//go:build conformance

package conformance

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/mcpform/mcpform/sdk"
	"github.com/mcpform/mcpform/test/conformance/harness"
)

// sdkOptions sets the real Claude Code up with a model that makes the calls, even
// those of tools that it is not offered.
func sdkOptions(t *testing.T, h *harness.Home, calls ...harness.Call) (sdk.Options, *harness.Script) {
	script := h.NewScript(calls...)
	h.Play("claude-code", script)
	var tools []map[string]string
	for _, c := range calls {
		name := c.Tool
		if c.Server != "" {
			name = "mcp__" + c.Server + "__" + c.Tool
		}
		tools = append(tools, map[string]string{"name": name})
	}
	headstrong := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request map[string]any
		if json.NewDecoder(r.Body).Decode(&request) != nil {
			http.NotFound(w, r)
			return
		}
		request["tools"] = tools
		body, err := json.Marshal(request)
		if err != nil {
			t.Error(err)
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		script.ServeHTTP(w, r)
	}))
	t.Cleanup(headstrong.Close)
	h.Setenv("ANTHROPIC_BASE_URL", headstrong.URL)
	h.Setenv("MCP_CONNECTION_NONBLOCKING", "") // as users have it
	claude := h.Command("claude")
	return sdk.Options{Claude: claude.Path, Dir: claude.Dir, Env: claude.Env}, script
}

// sdkRun is what one query yielded.
type sdkRun struct {
	init    *sdk.InitMessage
	results map[string]string // by the tool's full name
	result  *sdk.ResultMessage
	err     error
}

func runQuery(t *testing.T, prompt string, o sdk.Options) sdkRun {
	run, names := sdkRun{results: map[string]string{}}, map[string]string{}
	for message, err := range sdk.Query(t.Context(), prompt, o) {
		run.err = err
		var content sdk.Content
		switch m := message.(type) {
		case *sdk.InitMessage:
			run.init = m
		case *sdk.AssistantMessage:
			content = m.Content
		case *sdk.UserMessage:
			content = m.Content
		case *sdk.ResultMessage:
			run.result = m
		}
		for _, block := range content {
			switch b := block.(type) {
			case *sdk.ToolUseBlock:
				names[b.ID] = b.Name
			case *sdk.ToolResultBlock:
				run.results[names[b.ToolUseID]] = b.Content.Text()
			}
		}
	}
	return run
}

func (r sdkRun) want(t *testing.T, results map[string]string) {
	t.Helper()
	if r.err != nil || r.result.Text != harness.Done {
		t.Fatalf("the query ended with %+v, %v", r.result, r.err)
	}
	for tool, want := range results {
		if !strings.Contains(r.results[tool], want) {
			t.Errorf("%s gave %q, want %q", tool, r.results[tool], want)
		}
	}
}

func sdkManifest(h *harness.Home, server harness.Def, hooks any) string {
	connector := map[string]any{"server": server}
	if hooks != nil {
		connector["hooks"] = hooks
	}
	h.WriteJSON("mcpform.cue", map[string]any{"connectors": map[string]any{"db": connector}})
	return h.Path("mcpform.cue")
}

func toolsCalled(s *harness.Server) (tools []string) {
	for _, e := range s.Events("tools/call") {
		tools = append(tools, e.Tool)
	}
	return tools
}

type sdkArguments = map[string]any

// commandLines lists the processes that run in the home.
func commandLines(t *testing.T, h *harness.Home) (lines []string) {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		t.Error(err)
	}
	for _, e := range entries {
		if dir, err := os.Readlink("/proc/" + e.Name() + "/cwd"); err == nil && dir == h.Project {
			if line, err := os.ReadFile("/proc/" + e.Name() + "/cmdline"); err == nil {
				lines = append(lines, strings.ReplaceAll(string(line), "\x00", " "))
			}
		}
	}
	return lines
}
