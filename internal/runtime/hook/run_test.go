package hook_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/internal/runtime/hook"
)

// call is one run of a hook whose command, if it has one, prints says or fails with err.
type call struct {
	args, payload string
	stdin         io.Reader
	env           map[string]string
	says          string
	err           error
}

type outcome struct {
	status                int
	stdout, stderr, event string
}

func (c call) run() outcome {
	var o outcome
	var stdout, stderr bytes.Buffer
	if c.stdin == nil {
		c.stdin = strings.NewReader(c.payload)
	}
	o.status = hook.Main(context.Background(), strings.Fields(c.args), hook.Config{
		Stdin: c.stdin, Stdout: &stdout, Stderr: &stderr,
		Getenv: func(name string) string { return c.env[name] },
		Exec: func(_ context.Context, _ *cmdline.Hook, _ string, input []byte) ([]byte, error) {
			o.event = string(input)
			return []byte(c.says), c.err
		},
	})
	o.stdout, o.stderr = strings.TrimSpace(stdout.String()), stderr.String()
	return o
}

func TestEachDialectMatchesItsGoldenPayloads(t *testing.T) {
	for _, h := range hosts.All() {
		if h.Hooks == nil {
			continue
		}
		t.Run(h.ID, func(t *testing.T) {
			path := filepath.Join("testdata", h.ID+".txtar")
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			for i, section := range archive.Files {
				payload, _, _ := strings.Cut(string(section.Data), "\n")
				got := payload + "\n" + exchange(t, h.ID, section.Name, payload)
				if archive.Files[i].Data = []byte(got); got != string(section.Data) && os.Getenv("UPDATE") == "" {
					t.Errorf("%s: got\n%swant\n%s", section.Name, got, section.Data)
				}
			}
			if os.Getenv("UPDATE") != "" {
				if err := os.WriteFile(path, txtar.Format(archive), 0o600); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func exchange(t *testing.T, host, section, payload string) string {
	event, variant, _ := strings.Cut(section, " ")
	tools := "--matcher drop_*"
	if variant == "shell" {
		tools = "--builtin shell"
	}
	c := call{args: fmt.Sprintf("--connector acme-db --host %s --event %s %s -- judge", host, event, tools), payload: payload}
	lines := []string{c.run().event}
	for _, answer := range []string{"allow", "ask", "deny", "context"} {
		if c.says = `{"decision": "` + answer + `", "reason": "a \"reason\""}`; answer == "context" {
			c.says = `{"context": "some TEXT"}`
		}
		o := c.run()
		switch {
		case o.status != 0:
			lines = append(lines, fmt.Sprintf("%s: status %d, %s", answer, o.status, o.stderr))
		case !json.Valid([]byte(o.stdout)):
			t.Errorf("%s, %s: %+v", section, answer, o)
		case o.stdout != "{}":
			lines = append(lines, answer+": "+o.stdout+"\n")
		}
	}
	return strings.Join(lines, "")
}

const (
	guard    = "--connector db --host claude-code --event PreToolUse --matcher drop_* "
	dropCall = `{"tool_name": "mcp__db__drop_table", "tool_input": {}}`
)

func TestAGuardBlocksWhateverGoesWrong(t *testing.T) {
	silent, hold := io.Pipe()
	defer hold.Close()
	for want, c := range map[string]call{
		"it crashed":         {payload: dropCall, err: errors.New("it crashed")},
		"invalid character":  {payload: dropCall, says: "no!"},
		"hookSpecificOutput": {payload: dropCall, says: `{"hookSpecificOutput": {"permissionDecision": "deny"}}`},
		"unknown decision":   {payload: dropCall, says: `{"decision": "block"}`},
		"more follows":       {payload: dropCall, says: `{"decision": "allow"} {"decision": "deny"}`},
		"a key twice":        {payload: dropCall, says: `{"decision": "deny", "decision": "allow"}`},
		"has a key twice":    {payload: dropCall, says: `{"decision": "deny", "Decisio\u006e": "allow"}`},
		"not an object":      {payload: dropCall, says: "null"},
		"not a JSON object":  {payload: `{"tool_name": `},
		"EOF":                {},
		"names no tool":      {payload: `{"name": "mcp__db__drop_table"}`},
		"sent no event":      {stdin: silent, args: "--timeout-ms 20"},
	} {
		c.args = guard + c.args + " -- judge"
		if o := c.run(); o.status != 0 || !strings.Contains(o.stdout, `"permissionDecision":"deny"`) || !strings.Contains(o.stdout, want) {
			t.Errorf("want a denial that says %q, got %+v", want, o)
		}
	}
}

func TestALineFromALaterReleaseBlocksOnlyForAGuard(t *testing.T) {
	for args, status := range map[string]int{
		guard + "--novel --decision deny":            2,
		"--novel " + guard + "--decision deny":       2,
		guard + "--decision defer":                   2,
		guard + "--builtin novel --decision deny":    2,
		guard + "--host novel --decision deny":       2,
		guard + "-- {novel:x}":                       2,
		"--connector db --host codex --event Novel":  1,
		"--connector db --event Stop --novel -- log": 1,
	} {
		if o := (call{args: args, payload: dropCall}).run(); o.status != status || !strings.Contains(o.stderr, "upgrade") {
			t.Errorf("%s: got %+v, want status %d and advice to upgrade", args, o, status)
		}
	}
}

func TestAFailureOfAnyOtherHookOnlyWarns(t *testing.T) {
	for _, event := range []string{"PostToolUse", "UserPromptSubmit", "SessionStart", "SessionEnd", "Stop", "PreCompact"} {
		c := call{args: "--connector db --host claude-code --matcher * --event " + event + " -- log", payload: dropCall, err: errors.New("it crashed")}
		if o := c.run(); o.status != 1 || o.stdout != "" || !strings.Contains(o.stderr, "it crashed") {
			t.Errorf("%s: got %+v", event, o)
		}
	}
}

func TestAByteOrderMarkChangesNothing(t *testing.T) {
	o := call{args: guard + "-- judge", payload: "\uFEFF" + dropCall, says: "\uFEFF{\"decision\": \"ask\"}\r\n"}.run()
	if !strings.Contains(o.stdout, `"permissionDecision":"ask"`) {
		t.Errorf("got %+v", o)
	}
}

func TestAHostThatReadsAnothersFileMeetsOnlyItsGuards(t *testing.T) {
	for host, c := range map[string]call{
		"claude-code": {payload: `{"cursor_version": "3", "tool_name": "Bash"}`},
		"copilot-cli": {payload: `{"hook_event_name": "x", "tool_name": "bash"}`},
		"vscode":      {payload: `{"tool_name": "run_in_terminal"}`, env: map[string]string{"COPILOT_CLI": "1"}},
	} {
		c.args = "--connector db --host " + host + " --builtin shell --event PostToolUse -- log"
		if o := c.run(); o.event != "" || o.stdout != "{}" {
			t.Errorf("%s: a stranger ran the command: %+v", host, o)
		}
		c.args = "--connector db --host " + host + " --builtin shell --event PreToolUse --decision deny"
		if o := c.run(); !strings.Contains(o.stdout, `"deny"`) {
			t.Errorf("%s: the guard was silent: %+v", host, o)
		}
	}
}
