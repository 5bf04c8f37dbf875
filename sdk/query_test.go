package sdk_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"go.uber.org/goleak"

	"github.com/mcpform/mcpform/sdk"
	"github.com/mcpform/mcpform/test/claudetest"
)

type (
	script = claudetest.Script
	calls  = []claudetest.Call
)

func collect(ctx context.Context, o sdk.Options) (messages []sdk.Message, err error) {
	for message, failure := range sdk.Query(ctx, "hi", o) {
		if err = failure; err == nil {
			messages = append(messages, message)
		}
	}
	return messages, err
}

// answers returns the results of the script's calls.
func answers(t *testing.T, o sdk.Options) []string {
	t.Helper()
	messages, err := collect(t.Context(), o)
	must(t, err)
	return strings.Split(messages[len(messages)-1].(*sdk.ResultMessage).Text, "\n")
}

// allowing gives one server, "s", with all of its tools allowed.
func allowing(tools ...*sdk.Tool) sdk.Options {
	return sdk.Options{Servers: map[string]*sdk.Server{"s": serverOf(tools...)}, AllowedTools: []string{"mcp__s__*"}}
}

func TestQueryYieldsTypedMessages(t *testing.T) {
	claudetest.Install(t, script{Calls: calls{{Server: "s", Tool: "add", Arguments: `{"a":15,"b":27}`}}, Print: []string{
		"a wrapper's greeting", "", `{"type":"keep_alive"}`, `{"type":"system","subtype":"new","message":7,"request":"x","response":"y"}`,
		`{"type":"assistant","message":{"model":"m","content":[{"type":"thinking","thinking":"hm"},{"type":"image","text":1}]}}`,
	}})
	messages, err := collect(t.Context(), allowing(addTool()))
	must(t, err)
	equal(t, messages, []sdk.Message{
		&sdk.InitMessage{SessionID: "s", Model: "m", Tools: []string{"mcp__s__add"}},
		&sdk.OtherMessage{Type: "system", Subtype: "new", Raw: []byte(`{"type":"system","subtype":"new","message":7,"request":"x","response":"y"}`)},
		&sdk.AssistantMessage{Model: "m", Content: sdk.Content{&sdk.ThinkingBlock{Thinking: "hm"}, &sdk.OtherBlock{Type: "image", Raw: []byte(`{"type":"image","text":1}`)}}},
		&sdk.AssistantMessage{Content: sdk.Content{&sdk.ToolUseBlock{ID: "t", Name: "mcp__s__add", Input: []byte(`{"a":15,"b":27}`)}}},
		&sdk.UserMessage{Content: sdk.Content{&sdk.ToolResultBlock{ToolUseID: "t", Content: sdk.Content{&sdk.TextBlock{Text: "42"}}}}},
		&sdk.AssistantMessage{Content: sdk.Content{&sdk.TextBlock{Text: "42"}}},
		&sdk.ResultMessage{Subtype: "success", Text: "42", Turns: 2},
	})
}

func TestToolsSeeTheQuerysValuesAndMayAnswerAtLength(t *testing.T) {
	type key struct{}
	long := strings.Repeat("é", 1<<19)
	claudetest.Install(t, script{Calls: calls{{Server: "s", Tool: "value", Again: true}}})
	messages, err := collect(context.WithValue(t.Context(), key{}, long), allowing(simple("value", func(ctx context.Context) (any, error) {
		return ctx.Value(key{}), nil
	})))
	must(t, err)
	equal(t, messages[len(messages)-2].(*sdk.AssistantMessage).Content.Text() == long, true)
}

func TestToolsAreServedWhileTheLoopIsBusy(t *testing.T) {
	claudetest.Install(t, script{Calls: calls{{Server: "s", Tool: "signal"}}})
	called := make(chan struct{})
	for _, err := range sdk.Query(t.Context(), "hi", allowing(simple("signal", func(context.Context) (string, error) {
		close(called)
		return "", nil
	}))) {
		must(t, err)
		<-called
	}
}

func TestClaudeCanCancelOneCall(t *testing.T) {
	claudetest.Install(t, script{Calls: calls{
		{Server: "s", Tool: "wait", AbandonAfter: "started"}, {Server: "s", Tool: "after"}, {Server: "s", Tool: "after"},
	}})
	wait, started, ended := blocking()
	signal := simple("started", func(context.Context) (string, error) {
		<-started
		return "", nil
	})
	equal(t, answers(t, allowing(wait, signal, simple("after", func(context.Context) (string, error) {
		<-ended
		return "went on", nil
	}))), []string{"abandoned", "went on", "went on"})
}

func TestEveryWayOutOfTheLoopStopsEverything(t *testing.T) {
	for _, way := range []string{"break", "cancel", "panic"} {
		t.Run(way, func(t *testing.T) {
			defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
			last := claudetest.Install(t, script{Calls: calls{{Server: "s", Tool: "wait"}}})
			wait, started, ended := blocking()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			var failure error
			func() {
				defer func() { equal(t, recover() != nil, way == "panic") }()
				for _, failure = range sdk.Query(ctx, "hi", allowing(wait)) {
					<-started
					switch way {
					case "break":
						return
					case "panic":
						panic(way)
					}
					cancel()
				}
			}()
			equal(t, errors.Is(failure, context.Canceled), way == "cancel")
			select {
			case <-ended:
			default:
				t.Error("the tool still runs")
			}
			if p, err := os.FindProcess(last().PID); err == nil && p.Signal(syscall.Signal(0)) == nil {
				t.Error("claude still runs")
			}
			for _, arg := range last().Args {
				if file, ok := strings.CutPrefix(arg, "--mcp-config="); ok {
					_, err := os.Stat(file)
					equal(t, errors.Is(err, os.ErrNotExist), true)
				}
			}
		})
	}
}

func TestAToolThatIgnoresItsContextCannotHoldTheLoop(t *testing.T) {
	claudetest.Install(t, script{Calls: calls{{Server: "s", Tool: "stuck"}}})
	ctx, cancel := context.WithCancel(t.Context())
	release := make(chan struct{})
	defer close(release)
	_, err := collect(ctx, allowing(simple("stuck", func(context.Context) (string, error) {
		cancel()
		<-release
		return "", nil
	})))
	equal(t, errors.Is(err, context.Canceled), true)
}

func TestAFailingClaudeIsAClearError(t *testing.T) {
	for want, s := range map[string]script{
		"claude ended without a result: exit status 3: out of memory": {End: claudetest.DieAtOnce},
		"without a result: exit status 3: out of memory":              {End: claudetest.Die},
		"the query failed: too many turns":                            {End: claudetest.Fail},
		"unsupported subtype; it may need an update":                  {End: claudetest.Outdated},
		"a message that cannot be read":                               {End: claudetest.Hang, Print: []string{`{"type":`}},
	} {
		claudetest.Install(t, s)
		var stderr strings.Builder
		_, err := collect(t.Context(), sdk.Options{Stderr: &stderr})
		says(t, err, want)
		_, exited := errors.AsType[*exec.ExitError](err)
		equal(t, exited, strings.Contains(stderr.String(), "out of memory"))
	}
}

func TestAMissingClaudeIsAClearError(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := collect(t.Context(), sdk.Options{})
	equal(t, errors.Is(err, sdk.ErrNoClaude), true)
	says(t, err, `"claude"`, "Options.Claude")
}

func TestFaultyOptionsAreRefused(t *testing.T) {
	claudetest.Install(t, script{End: claudetest.DieAtOnce})
	for want, o := range map[string]sdk.Options{
		`the key "a b" will not do`:        {Servers: map[string]*sdk.Server{"a b": serverOf()}},
		`Servers["s"]: a server needs a`:   {Servers: map[string]*sdk.Server{"s": sdk.NewServer("")}},
		`Servers["s"]: a server must come`: {Servers: map[string]*sdk.Server{"s": nil}},
		`"Bash(git *)" is not the name`:    {BuiltinTools: []string{"Bash(git *)"}},
		`"default" is not the name`:        {BuiltinTools: []string{"default"}},
		"is not a model's name":            {Model: "a&b"},
		"missing.cue does not exist":       {Manifest: "missing.cue"},
		"nowhere":                          {Dir: "nowhere"},
	} {
		_, err := collect(t.Context(), o)
		says(t, err, want)
	}
	for _, err := range sdk.Query(t.Context(), " ", sdk.Options{}) {
		says(t, err, "the prompt is empty")
	}
}

func TestOptionsReachClaude(t *testing.T) {
	last := claudetest.Install(t, script{})
	t.Setenv("CLAUDECODE", "1")
	t.Setenv("CLAUDE_CODE_SIMPLE", "1")
	answers(t, sdk.Options{Model: "sonnet", MaxTurns: 2, SystemPrompt: "private", BuiltinTools: []string{"Read", "Grep"}, Env: append(os.Environ(), "A=b")})
	run := last()
	says(t, run.Args, "--model=sonnet", "--max-turns=2", "--tools=Read,Grep", "--strict-mcp-config")
	equal(t, []any{run.Prompt, run.Files["--system-prompt-file"], run.Allow}, []any{"hi", "private", []string{"Read", "Grep"}})
	for variable, want := range map[string]bool{"A=b": true, "CLAUDECODE=1": false, "CLAUDE_CODE_SIMPLE=1": false} {
		equal(t, slices.Contains(run.Env, variable), want)
	}
}
