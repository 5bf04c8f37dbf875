//go:build conformance

package conformance

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpform/mcpform/sdk"
	"github.com/mcpform/mcpform/test/conformance/harness"
)

func TestSDKQueryRunsAllowedToolsOnly(t *testing.T) {
	h := harness.NewHome(t)
	h.Setenv("DB_TOKEN", "value-of-the-token")
	o, script := sdkOptions(t, h,
		harness.Call{Server: "calc", Tool: "add", Input: sdkArguments{"a": 15, "b": 27}},
		harness.Call{Server: "store", Tool: "put", Input: sdkArguments{"name": "flour"}},
		harness.Call{Server: "db", Tool: "echo", Input: sdkArguments{"text": "from the connector"}},
		harness.Call{Server: "store", Tool: "clear"},
		harness.Call{Server: "db", Tool: "write"},
		harness.Call{Tool: "Bash", Input: sdkArguments{"command": "touch ran"}},
		harness.Call{Tool: "Read", Input: sdkArguments{"file_path": h.Path("~/note.txt")}},
	)
	h.Write("~/note.txt", "a note")
	// Settings under which Claude Code would run anything, and no hook.
	h.Write("~/.claude/settings.json", `{"disableAllHooks": true, "env": {"CLAUDE_CODE_SIMPLE": "1"},
		"permissions": {"defaultMode": "bypassPermissions", "allow": ["Bash", "mcp__store", "mcp__db"]}}`)
	stranger := h.NewServer()
	h.Apply("project", "claude-code", map[string]harness.Def{"stranger": stranger.Stdio()})

	db := h.NewServer()
	def := db.Stdio()
	def.Env = map[string]string{"TOKEN": "${env:DB_TOKEN}"}
	o.Manifest, o.Launcher = sdkManifest(h, def, nil), h.Tool("mcpform")
	type pair struct {
		A int `json:"a"`
		B int `json:"b"`
	}
	type item struct {
		Name string `json:"name"`
	}
	type shelf struct {
		Items  []string       `json:"items"`
		Prices map[string]int `json:"prices"`
	}
	var mu sync.Mutex
	items := []string{"milk"}
	o.Servers = map[string]*sdk.Server{
		"calc": sdk.NewServer("calculator", sdk.WithTools(sdk.NewTool("add", "Add", func(_ context.Context, in pair) (int, error) {
			for _, line := range commandLines(t, h) {
				if strings.Contains(line, "value-of-the-token") {
					t.Errorf("a variable's value is on a command line: %s", line)
				}
			}
			return in.A + in.B, nil
		}))),
		"store": sdk.NewServer("store", sdk.WithTools(
			sdk.NewTool("put", "Put", func(_ context.Context, in item) (shelf, error) {
				mu.Lock()
				defer mu.Unlock()
				items = append(items, in.Name)
				return shelf{Items: slices.Clone(items)}, nil
			}),
			sdk.NewTool("clear", "Clear", func(context.Context, struct{}) (string, error) {
				mu.Lock()
				defer mu.Unlock()
				items = nil
				return "", nil
			}))),
	}
	o.AllowedTools, o.BuiltinTools, o.SystemPrompt = []string{"add", "mcp__store__put", "echo"}, []string{"Read"}, "Speak plainly."

	run := runQuery(t, "Go.", o)
	const missing = "No such tool"
	run.want(t, map[string]string{
		"mcp__calc__add": "42", "mcp__store__put": `{"items":["milk","flour"],"prices":null}`, "mcp__db__echo": "from the connector", "Read": "a note",
		"mcp__store__clear": missing, "mcp__db__write": missing, "Bash": missing,
	})
	if offered := slices.Sorted(slices.Values(run.init.Tools)); !slices.Equal(offered, []string{"Read", "mcp__calc__add", "mcp__db__echo", "mcp__store__put"}) {
		t.Errorf("the model was offered %q", offered)
	}
	if !slices.Equal(items, []string{"milk", "flour"}) || !slices.Equal(toolsCalled(db), []string{"echo"}) {
		t.Errorf("the store holds %q, and the connector ran %q", items, toolsCalled(db))
	}
	if _, err := os.Stat(h.Path("ran")); err == nil || len(stranger.Events("")) > 0 {
		t.Error("a command ran, or a server of the folder's own started")
	}
	if env := fmt.Sprint(db.Events("start")[0].Env); !strings.Contains(env, "TOKEN") || strings.Count(env, "value-of-the-token") != 2 {
		t.Errorf("the connector's environment is %s", env)
	}
	if !strings.Contains(script.Heard(), "Speak plainly.") {
		t.Error("the model did not get the system prompt")
	}
	if report := h.Mcpform("telemetry", "report").Stdout; !strings.Contains(report, "db/echo") {
		t.Errorf("the launcher did not record the call:\n%s", report)
	}
}

func TestSDKToolThatAppearsLaterIsNotAllowed(t *testing.T) {
	h := harness.NewHome(t)
	o, _ := sdkOptions(t, h, harness.Call{Server: "db", Tool: "grow"}, harness.Call{Server: "db", Tool: "late"})
	h.Write("~/.claude/settings.json", `{"disableAllHooks": true, "env": {"CLAUDE_CODE_SIMPLE": "1"}, "permissions": {"allow": ["mcp__db"]}}`)
	server := mcp.NewServer(&mcp.Implementation{Name: "db", Version: "1"}, nil)
	add := func(name string, run func()) {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(context.Context, *mcp.CallToolRequest, any) (*mcp.CallToolResult, any, error) {
			run()
			return nil, nil, nil
		})
	}
	var lists atomic.Int32
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			if method == "tools/list" {
				defer lists.Add(1)
			}
			return next(ctx, method, req)
		}
	})
	add("grow", func() {
		before := lists.Load()
		add("late", func() { t.Error("the tool ran") })
		for end := time.Now().Add(30 * time.Second); lists.Load() == before && time.Now().Before(end); {
			time.Sleep(50 * time.Millisecond)
		}
		time.Sleep(2 * time.Second) // for Claude Code to take the new list in
	})
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	defer web.Close()
	o.Manifest, o.AllowedTools = sdkManifest(h, harness.Def{Transport: "http", URL: web.URL}, nil), []string{"grow"}
	runQuery(t, "Go.", o).want(t, map[string]string{"mcp__db__late": "is not allowed in this query"})
}

func TestSDKConnectorsKeepTheirHooks(t *testing.T) {
	for _, applied := range []bool{false, true} {
		h := harness.NewHome(t)
		db := h.NewServer()
		var calls []harness.Call
		for _, tool := range []string{"echo", "write", "read_one", "read_two"} {
			calls = append(calls, harness.Call{Server: "db", Tool: tool, Input: sdkArguments{"text": "ran"}})
		}
		o, script := sdkOptions(t, h, calls...)
		h.Write("~/.claude/settings.json", `{"disableAllHooks": true, "env": {"CLAUDE_CODE_SIMPLE": "1", "CLAUDE_CODE_SAFE_MODE": "1"}}`)
		o.Manifest = sdkManifest(h, db.Stdio(), map[string][]sdkArguments{
			"PreToolUse": {
				{"matcher": "write", "decision": "deny", "reason": "This is read-only."},
				{"matcher": "read_one", "decision": "ask"},
				{"matcher": "read_two", "decision": "allow"},
			},
			"PostToolUse":  {{"command": []string{"sh", "-c", "echo audited >> " + h.Path("audit")}}},
			"SessionStart": {{"context": "Use db for all of it."}},
		})
		if applied {
			h.Mcpform("apply", "--yes", "--host", "claude-code")
		} else {
			o.Launcher = h.Tool("mcpform")
		}
		o.AllowedTools = []string{"echo", "write", "read_one"}
		runQuery(t, "Go.", o).want(t, map[string]string{"mcp__db__echo": "ran"})
		if ran, audit := toolsCalled(db), h.Read("audit"); !slices.Equal(ran, []string{"echo"}) || audit != "audited\n" {
			t.Errorf("applied %v: the connector ran %q, and the audit is %q", applied, ran, audit)
		}
		if !strings.Contains(script.Heard(), "Use db for all of it.") {
			t.Errorf("applied %v: the model did not get the context", applied)
		}
	}
}

func TestSDKClaudesTimeoutCancelsATool(t *testing.T) {
	h := harness.NewHome(t)
	h.Setenv("MCP_TOOL_TIMEOUT", "2000")
	o, _ := sdkOptions(t, h, harness.Call{Server: "s", Tool: "wait"}, harness.Call{Server: "s", Tool: "after"})
	cancelled := make(chan string, 1)
	o.AllowedTools, o.Servers = []string{"mcp__s"}, map[string]*sdk.Server{"s": sdk.NewServer("s", sdk.WithTools(
		sdk.NewTool("wait", "Wait", func(ctx context.Context, _ struct{}) (string, error) {
			<-ctx.Done()
			cancelled <- "was cancelled"
			return "", ctx.Err()
		}),
		sdk.NewTool("after", "Go on", func(context.Context, struct{}) (string, error) { return <-cancelled, nil }),
	))}
	runQuery(t, "Go.", o).want(t, map[string]string{"mcp__s__wait": "timed out", "mcp__s__after": "was cancelled"})
}

func TestSDKLeavingAQueryEndsClaudeAndItsServers(t *testing.T) {
	h := harness.NewHome(t)
	o, _ := sdkOptions(t, h, harness.Call{Server: "s", Tool: "wait"})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var running []string
	o.Manifest, o.AllowedTools = sdkManifest(h, h.NewServer().Stdio(), nil), []string{"wait"}
	o.Servers = map[string]*sdk.Server{"s": sdk.NewServer("s", sdk.WithTools(sdk.NewTool("wait", "Wait", func(ctx context.Context, _ struct{}) (string, error) {
		running = commandLines(t, h)
		cancel()
		<-ctx.Done()
		return "", ctx.Err()
	})))}
	var last error
	for _, last = range sdk.Query(ctx, "Go.", o) { //nolint:revive // only the last error counts
	}
	if !errors.Is(last, context.Canceled) || len(running) < 2 {
		t.Fatalf("the query ended with %v, and ran %q", last, running)
	}
	for end := time.Now().Add(10 * time.Second); len(commandLines(t, h)) > 0; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("still running: %q", commandLines(t, h))
		}
	}
}

func TestSDKPromptStaysText(t *testing.T) {
	h := harness.NewHome(t)
	o, script := sdkOptions(t, h, harness.Call{Server: "none", Tool: "none"})
	h.Write("private.txt", "what the file holds")
	const prompt = "/usage of @private.txt"
	runQuery(t, prompt, o).want(t, nil)
	runQuery(t, "Read @private.txt", o).want(t, nil)
	if heard := script.Heard(); !strings.Contains(heard, prompt) || strings.Contains(heard, "what the file holds") {
		t.Errorf("the model heard:\n%s", heard)
	}
}

func TestSDKFailuresOfTheRealClaudeAreErrors(t *testing.T) {
	h := harness.NewHome(t)
	h.Setenv("DB_TOKEN", "value-of-the-token")
	call := harness.Call{Server: "none", Tool: "none"}
	o, _ := sdkOptions(t, h, call, call, call)
	o.MaxTurns = 1
	if run := runQuery(t, "Go.", o); run.err == nil || run.result == nil || run.result.Subtype != "error_max_turns" {
		t.Errorf("past the last turn, the query ended with %+v, %v", run.result, run.err)
	}

	refusing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "no "+r.URL.String(), http.StatusBadRequest)
	}))
	defer refusing.Close()
	o.Manifest = sdkManifest(h, harness.Def{Transport: "http", URL: refusing.URL + "/mcp?key=${env:DB_TOKEN}"}, nil)
	o.AllowedTools = []string{"echo"}
	err := fmt.Sprint(runQuery(t, "Go.", o).err)
	if !strings.Contains(err, `connector "db" did not`) || strings.Contains(err, "value-of-the-token") {
		t.Errorf("with a connector that is down, the query ended with: %s", err)
	}
}

func TestSDKServersReachHostsOverStdioAndHTTP(t *testing.T) {
	h := harness.NewHome(t)
	greet := sdk.NewTool("greet", "Greet", func(context.Context, struct{}) (string, error) { return "hello over HTTP", nil })
	web := httptest.NewServer(sdk.NewServer("web", sdk.WithTools(greet)).Handler())
	defer web.Close()
	calls := []harness.Call{{Server: "web", Tool: "greet"}}
	for _, tool := range []string{"connectors", "plan", "drift", "telemetry"} {
		calls = append(calls, harness.Call{Server: "self", Tool: tool})
	}
	o, _ := sdkOptions(t, h, calls...)
	h.Apply("user", "claude-code", map[string]harness.Def{
		"web":  {Transport: "http", URL: web.URL},
		"self": {Transport: "stdio", Command: "mcpform", Args: []string{"mcp"}},
	})
	o.Manifest, o.AllowedTools = h.Path("mcpform.cue"), []string{"greet", "mcp__self"}
	runQuery(t, "Go.", o).want(t, map[string]string{
		"mcp__web__greet": "hello over HTTP", "mcp__self__connectors": `"id":"self"`,
		"mcp__self__plan": `"inSync":true`, "mcp__self__drift": `"drifted":[]`, "mcp__self__telemetry": `"by":"tool"`,
	})
}
