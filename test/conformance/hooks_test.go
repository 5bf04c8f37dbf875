//go:build conformance

package conformance

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mcpform/mcpform/test/conformance/harness"
)

// hookHost is a real host with hooks.
type hookHost struct {
	id string
	// run is one turn in which nobody can be asked. With unattended, every call
	// that no hook stops is carried out.
	run, unattended string
	shell           harness.Call
	// approves is set if a hook's "allow" stands in for the user's.
	approves bool
}

func hookHosts() []hookHost {
	shell := func(tool, key string, more ...string) harness.Call {
		input := map[string]any{key: "touch ran"}
		for _, field := range more {
			input[field] = "low"
		}
		return harness.Call{Tool: tool, Input: input}
	}
	return []hookHost{
		{"claude-code", "claude -p hi", "--allowedTools Bash,mcp__acme-db,mcp__acme_db,mcp__db,mcp__other", shell("Bash", "command"), true},
		{"codex", "codex exec --skip-git-repo-check --dangerously-bypass-hook-trust hi", "--dangerously-bypass-approvals-and-sandbox", shell("exec_command", "cmd"), false},
		{"gemini-cli", "gemini -m m -p hi", "--yolo", shell("run_shell_command", "command"), false},
		{"qwen-code", "qwen --auth-type openai -p hi", "--yolo", shell("run_shell_command", "command"), false},
		{"copilot-cli", "copilot -p hi", "--allow-all-tools", shell("bash", "command", "description"), true},
		{"droid", "droid exec -m custom:m hi", "--auto high", shell("Execute", "command", "riskLevel", "riskLevelReason", "summary"), true},
	}
}

// hookRun is a home in which a host has two servers, of which the first has hooks.
type hookRun struct {
	*harness.Home
	host       hookHost
	model      *harness.Script
	own, other *harness.Server
	play       func(name string, args ...string) harness.Result
}

func onHookHosts(t *testing.T, test func(*testing.T, hookHost)) {
	for _, host := range hookHosts() {
		t.Run(host.id, func(t *testing.T) { test(t, host) })
	}
}

func newHookRun(t *testing.T, host hookHost, calls ...harness.Call) *hookRun {
	h := harness.NewHome(t)
	r := &hookRun{Home: h, host: host, model: h.NewScript(calls...), own: h.NewServer(), other: h.NewServer()}
	r.play = h.Play(host.id, r.model)
	if settings := "~/.factory/settings.json"; host.id == "droid" { // or its first turn races the servers
		h.Write(settings, strings.Replace(h.Read(settings), "{", `{"blockOnMcpLoad": true, `, 1))
	}
	return r
}

// apply gives the first server an id and hooks, which are in CUE.
func (r *hookRun) apply(t *testing.T, scope, id, hooks string, hosts ...string) {
	manifest, err := json.Marshal(map[string]any{
		"scope": scope, "hosts": append(hosts, r.host.id),
		"connectors": map[string]any{id: map[string]any{"server": r.own.Stdio()}, "other": map[string]any{"server": r.other.Stdio()}},
	})
	if err != nil {
		t.Fatal(err)
	}
	r.Write("mcpform.cue", string(manifest)+"\nconnectors: \""+id+"\": hooks: {"+hooks+"}\n")
	r.Mcpform("apply", "--yes")
}

func (r *hookRun) turn(t *testing.T, flags string) {
	if r.host.id == "qwen-code" && r.exists(".qwen") {
		r.play("qwen", "mcp", "approve", "--all")
	}
	words := strings.Fields(r.host.run + " " + flags)
	t.Log(r.play(words[0], words[1:]...))
}

func (r *hookRun) exists(name string) bool {
	_, err := os.Stat(r.Path(name))
	return err == nil
}

func (r *hookRun) wantHeard(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(r.model.Heard(), text) {
			t.Errorf("the model was not told %q", text)
		}
	}
}

func wantCalled(t *testing.T, s *harness.Server, want ...string) {
	t.Helper()
	got := toolsCalled(s)
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("the server saw the calls %q, want %q", got, want)
	}
}

func callsTo(server string, tools ...string) []harness.Call {
	var calls []harness.Call
	for _, tool := range tools {
		calls = append(calls, harness.Call{Server: server, Tool: tool, Input: map[string]any{"text": "to " + tool}})
	}
	return calls
}

func TestHooksRefuseADeniedCallAndLetTheOthersThrough(t *testing.T) {
	onHookHosts(t, func(t *testing.T, host hookHost) {
		for _, scope := range []string{"user", "project"} {
			t.Run(scope, func(t *testing.T) {
				r := newHookRun(t, host, slices.Concat(
					callsTo("db", "write", "read_one", "read_two", "echo"), callsTo("other", "write"), []harness.Call{host.shell})...)
				r.Write("my scripts/judge.sh", `grep -q '"tool":"read_two"' && echo '{"decision": "deny", "reason": "the script said no"}'; true`)
				r.Write("my scripts/log.sh", `cat >> log`)
				r.Run("git", "init")
				r.apply(t, scope, "db", `
					_log: [{command: ["sh", "my scripts/log.sh"]}]
					PreToolUse: [
						{decision: "allow"},
						{matcher: "wri*", decision: "deny"},
						{matcher: "read_*", command: ["sh", "my scripts/judge.sh"]},
						{builtin: "shell", decision: "deny", reason: "no shell here, it's \"$(touch pwned)\" & $HOME"},
						{matcher: "*_*", decision: "allow"},
					]
					PostToolUse: [_log[0], {matcher: "echo", context: "context after a call"}]
					SessionStart: [_log[0], {context: "context at the start"}]
					UserPromptSubmit: _log, Stop: _log, SessionEnd: _log, PreCompact: _log`)
				r.turn(t, host.unattended)

				wantCalled(t, r.own, "echo", "read_one")
				wantCalled(t, r.other, "write")
				r.wantHeard(t, "the script said no", "no shell here", "context after a call", "context at the start")
				r.wantHeard(t, "$(touch pwned)", "$HOME")
				if r.exists("ran") || r.exists("pwned") {
					t.Error("a shell ran a command")
				}
				log := r.Read("log")
				wants := []string{`"event":"SessionStart"`, `"event":"Stop"`, `"tool":"read_one","input":{"text":"to read_one"},"output":`}
				// Without a terminal, each of these hosts leaves one event out.
				if host.id != "qwen-code" {
					wants = append(wants, `"event":"SessionEnd"`)
				}
				if host.id != "droid" {
					wants = append(wants, `"prompt":"`)
				}
				for _, want := range wants {
					if !strings.Contains(log, want) {
						t.Errorf("no event with %s in:\n%s", want, log)
					}
				}
				// Gemini CLI also reports the call that the launcher refused.
				if n := strings.Count(log, `"event":"PostToolUse"`) - strings.Count(log, `"tool":"read_two"`); n != 2 {
					t.Errorf("got %d PostToolUse events, want 2:\n%s", n, log)
				}
				r.Mcpform("check")
			})
		}
	})
}

func TestAGuardThatBreaksBlocksTheCall(t *testing.T) {
	onHookHosts(t, func(t *testing.T, host hookHost) {
		// The id is one that hosts respell.
		id := "acme.db"
		if host.id == "droid" {
			id = "acme_db"
		}
		r := newHookRun(t, host, callsTo(id, "write", "read_one", "read_two", "echo")...)
		r.apply(t, "user", id, `
			PreToolUse: [
				{matcher: "write", command: ["sh", "-c", "echo it crashed >&2; exit 1"]},
				{matcher: "read_one", command: ["sleep", "600"], timeoutMs: 300},
				{matcher: "read_two", command: ["./missing"]},
			]
			_broken: [{command: ["sh", "-c", "exit 2"]}]
			PostToolUse: _broken, UserPromptSubmit: _broken, SessionStart: _broken, Stop: _broken`)
		r.turn(t, host.unattended)
		wantCalled(t, r.own, "echo")
		r.wantHeard(t, "it crashed", "no answer within 300ms", "cannot run")
	})
}

func TestAMissingMcpformBlocksOnlyWhatIsGuarded(t *testing.T) {
	onHookHosts(t, func(t *testing.T, host hookHost) {
		r := newHookRun(t, host, append(callsTo("acme-db", "echo"), host.shell)...)
		direct := r.own.Stdio()
		direct.Wrap = new(false)
		r.WriteJSON("mcpform.cue", map[string]any{
			"hosts": []string{host.id}, "launcher": "/no such folder/mcpform",
			"connectors": map[string]any{"acme-db": map[string]any{"server": direct, "hooks": json.RawMessage(`{
				"PreToolUse": [{"builtin": "shell", "command": ["true"]}],
				"UserPromptSubmit": [{"command": ["true"]}], "Stop": [{"command": ["true"]}]}`)}},
		})
		r.Mcpform("apply", "--yes")
		r.turn(t, host.unattended)
		wantCalled(t, r.own, "echo")
		if r.exists("ran") {
			t.Error("the guarded shell ran")
		}
	})
}

func TestAskStopsACallThatNobodyConfirms(t *testing.T) {
	onHookHosts(t, func(t *testing.T, host hookHost) {
		r := newHookRun(t, host, callsTo("db", "echo", "write")...)
		r.apply(t, "user", "db", `PreToolUse: [{decision: "allow"}, {matcher: "write", decision: "ask"}, {decision: "allow", reason: "last"}]`)
		r.turn(t, host.unattended)
		wantCalled(t, r.own, "echo")
	})
}

func TestAllowApprovesOnlyTheConnectorsOwnTools(t *testing.T) {
	for _, host := range slices.DeleteFunc(hookHosts(), func(h hookHost) bool { return !h.approves }) {
		t.Run(host.id, func(t *testing.T) {
			r := newHookRun(t, host, slices.Concat(callsTo("db", "write"), callsTo("other", "write"))...)
			r.apply(t, "user", "db", `PreToolUse: [{decision: "allow"}]`)
			r.turn(t, "")
			wantCalled(t, r.own, "write")
			wantCalled(t, r.other)
		})
	}
}

func TestACommandSendsTheAgentBackOnlyOnce(t *testing.T) {
	onHookHosts(t, func(t *testing.T, host hookHost) {
		r := newHookRun(t, host)
		r.Write("stop.sh", `cat >> log; echo '{"decision": "deny", "reason": "run the tests first"}'`)
		r.apply(t, "user", "acme-db", `Stop: [{command: ["sh", "stop.sh"]}]`)
		r.turn(t, host.unattended)
		r.wantHeard(t, "run the tests first")
		if log := r.Read("log"); strings.Count(log, "\n") > 2 {
			t.Errorf("the agent was sent back more than once:\n%s", log)
		}
	})
}

func TestCopilotRunsAHookOnceThoughItReadsOtherHostsFiles(t *testing.T) {
	host := hookHosts()[4]
	r := newHookRun(t, host, host.shell)
	r.Run("git", "init")
	r.apply(t, "project", "acme-db", `
		_log: ["sh", "-c", "cat >> log"]
		SessionStart: [{command: _log}], PostToolUse: [{builtin: "shell", command: _log}]
		PreToolUse: [{builtin: "web", decision: "deny"}]`, "claude-code", "vscode")
	r.turn(t, host.unattended)
	if log := r.Read("log"); strings.Count(log, "\n") != 2 || strings.Count(log, `"host":"copilot-cli"`) != 2 || !r.exists("ran") {
		t.Errorf("want the command to run, and two events from copilot-cli:\n%s", log)
	}
}

func TestAHookAddsContextToAPromptOrRefusesIt(t *testing.T) {
	// Copilot CLI drops these answers, and Droid has the event only with a terminal.
	for _, host := range hookHosts()[:4] {
		t.Run(host.id, func(t *testing.T) {
			r := newHookRun(t, host)
			r.apply(t, "user", "db", `UserPromptSubmit: [{command: ["echo", #"{"decision": "deny"}"#]}]`)
			r.turn(t, host.unattended)
			if heard := r.model.Heard(); heard != "" {
				t.Errorf("a refused prompt reached the model: %.200s", heard)
			}
			r.apply(t, "user", "db", `UserPromptSubmit: [{context: "context with a prompt"}]`)
			r.turn(t, host.unattended)
			r.wantHeard(t, "context with a prompt")
		})
	}
}
