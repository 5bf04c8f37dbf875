//go:build conformance

package conformance

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpform/mcpform/test/conformance/harness"
)

// referenceSession is a client of the reference server that offers all that it may ask for.
type referenceSession struct {
	*mcp.ClientSession
	notified chan string
}

func launched(flags, server string) []string {
	return strings.Fields("mcpform serve --connector everything --host test " + flags + " -- " + server)
}

//nolint:staticcheck // servers still use roots, sampling and logging, so they must pass
func connectReference(t *testing.T, h *harness.Home, argv []string) referenceSession {
	t.Helper()
	notified := make(chan string, 100)
	client := mcp.NewClient(&mcp.Implementation{Name: "conformance", Version: "1"}, &mcp.ClientOptions{
		CreateMessageHandler: func(context.Context, *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
			return &mcp.CreateMessageResult{Model: "stand-in", Role: "assistant", Content: &mcp.TextContent{Text: "sampled"}}, nil
		},
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "decline"}, nil
		},
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
			notified <- fmt.Sprint("progress ", r.Params.Progress)
		},
		ResourceUpdatedHandler: func(_ context.Context, r *mcp.ResourceUpdatedNotificationRequest) {
			notified <- "updated " + r.Params.URI
		},
	})
	client.AddRoots(&mcp.Root{URI: "file:///work", Name: "work"})
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: h.Command(argv[0], argv[1:]...)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() }) // its timers can keep the server alive until it is signalled
	return referenceSession{session, notified}
}

func (s referenceSession) call(ctx context.Context, tool, arguments string) (*mcp.CallToolResult, error) {
	return s.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments), Meta: mcp.Meta{"progressToken": tool}})
}

// tour uses every kind of feature, and returns what came of each.
func (s referenceSession) tour(t *testing.T) map[string]string {
	ctx, seen, clock := t.Context(), map[string]string{}, regexp.MustCompile(`\d+:\d\d:\d\d`)
	note := func(name string) func(any, error) {
		return func(result any, err error) {
			text, encodeErr := json.Marshal(result)
			if err != nil || encodeErr != nil {
				t.Errorf("%s: %v, %v", name, err, encodeErr)
			}
			seen[name] = clock.ReplaceAllString(string(text), "")
		}
	}
	await := func(name string) {
		select {
		case seen[name] = <-s.notified:
		case <-time.After(time.Minute):
			t.Errorf("no notification of %s", name)
		}
	}
	const document = "demo://resource/static/document/architecture.md"
	note("initialize")(s.InitializeResult(), nil)
	note("ping")(nil, s.Ping(ctx, nil))
	note("prompts")(s.ListPrompts(ctx, nil))
	note("prompt")(s.GetPrompt(ctx, &mcp.GetPromptParams{Name: "args-prompt", Arguments: map[string]string{"city": "Zürich"}}))
	note("resources")(s.ListResources(ctx, nil))
	note("templates")(s.ListResourceTemplates(ctx, nil))
	note("resource")(s.ReadResource(ctx, &mcp.ReadResourceParams{URI: document}))
	note("completion")(s.Complete(ctx, &mcp.CompleteParams{
		Ref: &mcp.CompleteReference{Type: "ref/prompt", Name: "completable-prompt"}, Argument: mcp.CompleteParamsArgument{Name: "department", Value: "E"},
	}))
	for _, c := range [][2]string{
		{"echo", `{"message":"` + strings.Repeat(`日本\n`, 400_000) + `"}`},
		{"get-sum", `{"a":"not a number"}`},
		{"no-such-tool", `{}`},
		{"get-tiny-image", `{}`},
		{"get-structured-content", `{"location":"Chicago"}`},
		{"get-annotated-message", `{"messageType":"error","includeImage":true}`},
		{"get-resource-links", `{"count":2}`},
		{"get-roots-list", `{}`},
		{"trigger-sampling-request", `{"prompt":"hello"}`},
		{"trigger-elicitation-request", `{}`},
		{"trigger-long-running-operation", `{"duration":0.1,"steps":1}`},
	} {
		note(c[0])(s.call(ctx, c[0], c[1]))
	}
	await("progress")
	note("subscribe")(nil, s.Subscribe(ctx, &mcp.SubscribeParams{URI: document}))
	note("updates")(s.call(ctx, "toggle-subscriber-updates", `{}`))
	await("an update")
	note("updates off")(s.call(ctx, "toggle-subscriber-updates", `{}`))
	note("tools")(s.ListTools(ctx, nil))
	return seen
}

func TestTheReferenceServerBehavesTheSameThroughTheLauncher(t *testing.T) {
	h := harness.NewHome(t)
	want := connectReference(t, h, []string{"mcp-server-everything"}).tour(t)
	for name, sign := range map[string]string{
		"get-roots-list": "file:///work", "trigger-sampling-request": "sampled", "trigger-elicitation-request": "decline", "echo": "日本",
	} {
		if !strings.Contains(want[name], sign) {
			t.Errorf("even directly, %s gave %.300s", name, want[name])
		}
	}
	for _, flags := range []string{"", "--exclude hidden --timeout-ms 60000"} {
		if diff := cmp.Diff(want, connectReference(t, h, launched(flags, "mcp-server-everything")).tour(t)); diff != "" {
			t.Errorf("with %q (-direct +launcher):\n%.4000s", flags, diff)
		}
	}
}

func TestTheReferenceServerIsFilteredLimitedAndCounted(t *testing.T) {
	h := harness.NewHome(t)
	s := connectReference(t, h, launched("--include echo --include get-* --include trigger-long* --exclude get-[!t]* --timeout-ms 2000", "mcp-server-everything"))
	if _, err := s.ListTools(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][3]string{
		{"get-env", `{}`, "hides it"},
		{"trigger-long-running-operation", `{"duration":3,"steps":1}`, "timed out after 2000 ms"},
		{"echo", `{"message":"private words"}`, "<nil>"},
	} {
		if _, err := s.call(t.Context(), c[0], c[1]); !strings.Contains(fmt.Sprint(err), c[2]) {
			t.Errorf("%s: got %v, want %s", c[0], err, c[2])
		}
	}
	_ = s.Close() // the exit code depends on whether the slow call has ended

	var report struct {
		Rows []struct {
			Tool                            string
			Calls, Errors, DefinitionTokens int
		}
	}
	if err := json.Unmarshal([]byte(h.Mcpform("telemetry", "report", "--json").Stdout), &report); err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, row := range report.Rows {
		got[row.Tool] = fmt.Sprint(row.Calls, row.Errors, row.DefinitionTokens > 0)
	}
	if want := map[string]string{"echo": "1 0 true", "trigger-long-running-operation": "1 1 true", "get-tiny-image": "0 0 true"}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if r := h.Run("grep", "-r", "private words", h.Dir); r.Code != 1 {
		t.Errorf("an argument was kept: %s", r)
	}
}

func TestADesktopHostsBarePATHFindsNodeAsTheShellDoes(t *testing.T) {
	h := harness.NewHome(t)
	dirs := []string{filepath.Dir(h.Tool("mcp-server-everything")), filepath.Dir(h.Tool("node"))}
	h.Write("~/.bash_profile", ". ~/.bashrc\n")
	h.Write("~/.bashrc", "case $- in *i*) ;; *) return ;; esac\necho Welcome\nPATH="+strings.Join(dirs, ":")+":$PATH\n")
	h.Setenv("SHELL", h.Tool("bash"))
	h.Setenv("PATH", h.Path("~/empty"))
	for _, command := range []string{"mcp-server-everything", h.Tool("mcp-server-everything")} {
		result, err := connectReference(t, h, launched("", command)).call(t.Context(), "get-env", `{}`)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.ContainsFunc(result.Content, func(c mcp.Content) bool {
			text, ok := c.(*mcp.TextContent)
			return ok && strings.Contains(text.Text, dirs[1])
		}) {
			t.Errorf("%s did not get the shell's PATH", command)
		}
	}
}
