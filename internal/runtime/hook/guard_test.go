package hook_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/internal/runtime/hook"
	"github.com/mcpform/mcpform/internal/runtime/relay"
)

func newGuards(t *testing.T, flags string, cfg hook.Config) *hook.Guards {
	t.Helper()
	line, err := cmdline.ParseServe(strings.Fields("--connector db --host zed " + flags + " -- server"))
	if err != nil {
		t.Fatal(err)
	}
	return hook.NewGuards(&line, "/work", cfg)
}

func TestTheLauncherTakesTheStrictestAnswer(t *testing.T) {
	const run, ask = "--guard-run w* --guard-command judge ", "--guard-ask *e --guard-reason Why? "
	for _, c := range []struct {
		flags, says string
		err         error
		want        relay.Verdict
	}{
		{flags: run},
		{flags: run, says: `{"decision": "allow"}`},
		{flags: run + ask, says: `{"decision": "allow"}`, want: relay.Verdict{Question: "Why?"}},
		{flags: run + ask, says: `{"decision": "ask", "reason": "Big."}`, want: relay.Verdict{Question: "Big. Why?"}},
		{flags: ask + run, says: `{"decision": "deny", "reason": "No."}`, want: relay.Verdict{Refusal: "No."}},
		{flags: run, err: errors.New("it crashed"), want: relay.Verdict{Refusal: "A guard of db failed, so the call is blocked: it crashed"}},
		{flags: ask + "--guard-deny write --guard-reason Never.", want: relay.Verdict{Refusal: "Never."}},
		{flags: "--guard-deny read --guard-ask list"},
	} {
		exec := func(_ context.Context, _ *cmdline.Hook, _ string, event []byte) ([]byte, error) {
			start, end := `{"version":1,"event":"PreToolUse","host":"zed","connector":"db","session":"`, `","cwd":"/work","tool":"write","input":{"a":"<b>"}}`
			if text := string(event); !strings.HasPrefix(text, start) || !strings.HasSuffix(text, end+"\n") {
				t.Errorf("the command read %s", event)
			}
			return []byte(c.says), c.err
		}
		if got := newGuards(t, c.flags, hook.Config{Exec: exec}).Check(t.Context(), "write", []byte(`{"a": "<b>"}`)); got != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestAReceiptSparesOneCallFromOneHostTheSecondQuestion(t *testing.T) {
	dir := t.TempDir()
	receipts := func(pid int) hook.Receipts {
		return hook.Receipts{DataDir: func() (string, error) { return dir, nil }, Host: func() int { return pid }}
	}
	hookRuns := func(host, more string) {
		hook.Main(t.Context(), strings.Fields("--connector db --host "+host+" --event PreToolUse --matcher drop* --decision ask"), hook.Config{
			Stdin:  strings.NewReader(`{` + more + `"tool_name": "mcp__db__drop_it", "tool_input": {"a": 1, "b": "\u00e9"}}`),
			Stdout: io.Discard, Stderr: io.Discard, Getenv: func(string) string { return "" }, Receipts: receipts(8),
		})
	}
	wantAsked := func(why string, want bool, pid int, arguments string) {
		t.Helper()
		got := newGuards(t, "--guard-ask drop*", hook.Config{Receipts: receipts(pid)}).Check(t.Context(), "drop.it", []byte(arguments))
		if asked := got.Question != ""; asked != want {
			t.Errorf("%s: got %+v", why, got)
		}
	}
	const same = `{"b":"é","a":1}`
	hookRuns("codex", "")
	wantAsked("the host could not ask", true, 8, same)
	hookRuns("claude-code", `"cursor_version": "3",`)
	wantAsked("another host ran the hook", true, 8, same)

	hookRuns("claude-code", "")
	wantAsked("another session", true, 9, same)
	wantAsked("other arguments", true, 8, `{"b":"é","a":2}`)
	wantAsked("the same call", false, 8, same)
	wantAsked("the call again", true, 8, same)

	hookRuns("claude-code", "")
	files, _ := filepath.Glob(filepath.Join(dir, "receipts", "*"))
	if len(files) != 1 || os.Chtimes(files[0], time.Time{}, time.Now().Add(-2*time.Hour)) != nil {
		t.Fatalf("the receipts are %q", files)
	}
	wantAsked("an old receipt", true, 8, same)
}

func TestAHookThatCannotAskHandsItsQuestionToTheLauncher(t *testing.T) {
	dir, runs := t.TempDir(), 0
	var stdout strings.Builder
	cfg := hook.Config{
		Stdin: strings.NewReader(`{"tool_name": "mcp__db__drop"}`), Stdout: &stdout, Getenv: func(string) string { return "" },
		Receipts: hook.Receipts{DataDir: func() (string, error) { return dir, nil }, Host: func() int { return 7 }},
		Exec: func(context.Context, *cmdline.Hook, string, []byte) ([]byte, error) {
			runs++
			return []byte(`{"decision": "ask", "reason": "Big."}`), nil
		},
	}
	hook.Main(t.Context(), strings.Fields("--connector db --host codex --event PreToolUse --matcher * --launcher-asks -- judge"), cfg)
	got := newGuards(t, "--guard-run * --guard-command judge", cfg).Check(t.Context(), "drop", []byte("{}"))
	if stdout.String() != "{}\n" || got.Question != "Big." || runs != 1 {
		t.Errorf("the hook said %q, and after %d runs the launcher has %+v", &stdout, runs, got)
	}
}
