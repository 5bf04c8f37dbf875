//go:build conformance

package conformance

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// threeGuards deny "write", leave "read_*" to a script that refuses read_two, and ask about "echo".
const threeGuards = `PreToolUse: [
	{matcher: "write", decision: "deny"},
	{matcher: "read_*", command: ["sh", "judge.sh"]},
	{matcher: "echo", decision: "ask", reason: "It is loud."},
]`

// newGuardedRun is a git project whose model calls each of the server's tools.
func newGuardedRun(t *testing.T, host hookHost) *hookRun {
	r := newHookRun(t, host, callsTo("db", "write", "read_one", "read_two", "echo")...)
	r.Run("git", "init")
	r.Write("src/main.go", "")
	r.Write("judge.sh", `tee -a judged | grep -q '"tool":"read_two"' && echo '{"decision": "deny", "reason": "the script said no"}'; true`)
	return r
}

// turnIn is a turn of a host that is started in a folder of the project.
func (r *hookRun) turnIn(t *testing.T, folder string) {
	t.Log(r.play("sh", "-c", fmt.Sprintf("cd %s && exec %s %s", folder, r.host.run, r.host.unattended)))
}

func (r *hookRun) wantJudgedOnce(t *testing.T) {
	t.Helper()
	judged := r.Read("judged")
	if strings.Count(judged, "\n") != 2 || !strings.Contains(judged, `"tool":"read_one","input":{"text":"to read_one"}`) {
		t.Errorf("want the script to see each of two calls once:\n%s", judged)
	}
	r.wantHeard(t, "the script said no")
}

func untrustingCodex() hookHost {
	host := hookHosts()[1]
	host.run = strings.Replace(host.run, "--dangerously-bypass-hook-trust", "", 1)
	return host
}

func TestEachGuardRunsOnceAndAnUnansweredQuestionRefuses(t *testing.T) {
	onHookHosts(t, func(t *testing.T, host hookHost) {
		if host.id == "codex" {
			host = untrustingCodex()
		}
		r := newGuardedRun(t, host)
		r.apply(t, "project", "db", threeGuards)
		r.turn(t, host.unattended)
		wantCalled(t, r.own, "read_one")
		r.wantJudgedOnce(t)
	})
}

func TestGuardsHoldOnAHostWithoutHooks(t *testing.T) {
	r := newGuardedRun(t, hookHost{id: "opencode", run: "opencode run -m local/m hi"})
	r.apply(t, "user", "db", threeGuards)
	r.turn(t, "")
	wantCalled(t, r.own, "read_one")
	r.wantJudgedOnce(t)
	r.wantHeard(t, "It is loud.")
}

func TestGuardsHoldOnAHostThatReadsAnothersFile(t *testing.T) {
	copilot := hookHosts()[4]
	r := newGuardedRun(t, copilot)
	r.host.id = "claude-code" // the manifest's only host
	r.apply(t, "project", "db", threeGuards)
	r.turn(t, copilot.unattended)
	wantCalled(t, r.own, "read_one")
	r.wantJudgedOnce(t)
}

func TestGuardsHoldOnClaudeCodeWithAllHooksOff(t *testing.T) {
	r := newGuardedRun(t, hookHosts()[0])
	r.apply(t, "user", "db", threeGuards)
	r.Write(".claude/settings.json", `{"disableAllHooks": true}`)
	r.turn(t, r.host.unattended)
	wantCalled(t, r.own, "read_one")
	r.wantJudgedOnce(t)
}

// In the root the host's own prompt asks, and below it the launcher's question.
func TestClaudeCodeAsksOnceInTheRootAndBelowIt(t *testing.T) {
	for _, folder := range []string{".", "src"} {
		for _, allow := range []bool{true, false} {
			t.Run(fmt.Sprint(folder, " ", allow), func(t *testing.T) {
				r := newGuardedRun(t, hookHosts()[0])
				r.apply(t, "project", "db", threeGuards)
				r.host.run = "claude -p --verbose --input-format stream-json --output-format stream-json --permission-prompt-tool stdio"
				host := r.converse(t, fmt.Sprintf("cd %s && exec %s %s", folder, r.host.run, r.host.unattended))
				host.send(`{"type": "user", "message": {"role": "user", "content": "hi"}}`)
				var questions []string
				for m := host.next(); m.Get("type").Str != "result"; m = host.next() {
					if m.Get("type").Str != "control_request" {
						continue
					}
					questions = append(questions, m.Get("request").Raw)
					answer := fmt.Sprintf(`{"action": "accept", "content": {"allow": %t}}`, allow)
					if m.Get("request.subtype").Str == "can_use_tool" {
						answer = `{"behavior": "deny", "message": "no"}`
						if allow {
							answer = `{"behavior": "allow", "updatedInput": ` + m.Get("request.input").Raw + `}`
						}
					}
					host.send(`{"type": "control_response", "response": {"subtype": "success", "request_id": %s, "response": %s}}`,
						m.Get("request_id").Raw, answer)
				}
				r.wantOneQuestion(t, questions, allow)
			})
		}
	}
}

func TestCodexAsksOnceBeforeAnyHookIsTrusted(t *testing.T) {
	for _, allow := range []bool{true, false} {
		t.Run(fmt.Sprint(allow), func(t *testing.T) {
			r := newGuardedRun(t, untrustingCodex())
			r.apply(t, "user", "db", threeGuards)
			host := r.openCodex(t)
			thread := host.request("thread/start", `{"approvalPolicy": "on-request"}`).Get("thread.id").Raw
			host.request("turn/start", `{"threadId": `+thread+`, "input": [{"type": "text", "text": "hi"}]}`)
			var questions []string
			for m := host.next(); m.Get("method").Str != "turn/completed"; m = host.next() {
				if m.Get("method").Str != "mcpServer/elicitation/request" {
					continue
				}
				// Codex's own approval of a tool comes the same way.
				content := "{}"
				if m.Get("params.requestedSchema.properties.allow").Exists() {
					questions, content = append(questions, m.Get("params").Raw), fmt.Sprintf(`{"allow": %t}`, allow)
				}
				host.send(`{"id": %s, "result": {"action": "accept", "content": %s}}`, m.Get("id").Raw, content)
			}
			r.wantOneQuestion(t, questions, allow)
		})
	}
}

func (r *hookRun) wantOneQuestion(t *testing.T, questions []string, allowed bool) {
	t.Helper()
	if len(questions) != 1 || !strings.Contains(questions[0], "It is loud.") || !strings.Contains(questions[0], "to echo") {
		t.Errorf("want one question, with the reason and the arguments; got %q", questions)
	}
	if allowed {
		wantCalled(t, r.own, "echo", "read_one")
	} else {
		wantCalled(t, r.own, "read_one")
	}
	r.wantJudgedOnce(t)
}

// conversation is a host that is driven through lines of JSON, as its own interface does.
type conversation struct {
	t     *testing.T
	to    io.Writer
	lines *bufio.Reader
}

func (r *hookRun) converse(t *testing.T, commandLine string) *conversation {
	cmd := r.Command("sh", "-c", commandLine)
	to, toErr := cmd.StdinPipe()
	from, fromErr := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil || toErr != nil || fromErr != nil {
		t.Fatal(err, toErr, fromErr)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have ended
		_ = cmd.Wait()         // reports that kill
	})
	return &conversation{t, to, bufio.NewReader(from)}
}

func (r *hookRun) openCodex(t *testing.T) *conversation {
	host := r.converse(t, "exec codex app-server")
	host.request("initialize", `{"clientInfo": {"name": "test", "version": "1"}}`)
	return host
}

func (c *conversation) send(format string, args ...any) {
	c.t.Helper()
	if _, err := fmt.Fprintf(c.to, format+"\n", args...); err != nil {
		c.t.Fatal(err)
	}
}

func (c *conversation) next() gjson.Result {
	c.t.Helper()
	line, err := c.lines.ReadString('\n')
	if err != nil {
		c.t.Fatal("the host ended: ", err)
	}
	c.t.Logf("%.400s", line)
	return gjson.Parse(line)
}

// request returns the result of a JSON-RPC request, and passes over what comes before it.
func (c *conversation) request(method, params string) gjson.Result {
	c.t.Helper()
	c.send(`{"id": %q, "method": %[1]q, "params": %s}`, method, params)
	m := c.next()
	for m.Get("id").Str != method {
		m = c.next()
	}
	if !m.Get("result").Exists() {
		c.t.Fatalf("%s: %s", method, m.Raw)
	}
	return m.Get("result")
}

// trustHooks trusts each of Codex's hooks, as the user does under /hooks.
func (r *hookRun) trustHooks(t *testing.T) {
	folders, _ := json.Marshal([]string{r.Project})
	var config strings.Builder
	config.WriteString(r.Read("~/.codex/config.toml"))
	for _, hook := range r.openCodex(t).request("hooks/list", `{"cwds": `+string(folders)+`}`).Get("data.0.hooks").Array() {
		fmt.Fprintf(&config, "\n[hooks.state.%s]\ntrusted_hash = %s\n", hook.Get("key").Raw, hook.Get("currentHash").Raw)
	}
	r.Write("~/.codex/config.toml", config.String())
}

func TestDoctorKnowsWhetherCodexTrustsABuiltinGuard(t *testing.T) {
	for _, scope := range []string{"user", "project"} {
		t.Run(scope, func(t *testing.T) {
			host := untrustingCodex()
			r := newHookRun(t, host, host.shell)
			r.Run("git", "init")
			guard := func(reason string) {
				r.apply(t, scope, "db", `PreToolUse: [{matcher: "write", decision: "deny"}, {builtin: "shell", decision: "deny", reason: "`+reason+`"}]`)
			}
			wantUnarmed := func() {
				t.Helper()
				if got := r.Run("mcpform", "doctor"); got.Code != 2 || !strings.Contains(got.Stdout, "/hooks") {
					t.Errorf("want status 2 and the step; got %d:\n%s", got.Code, got)
				}
			}
			guard("no <shell> & no é")
			wantUnarmed()
			r.trustHooks(t)
			r.Mcpform("doctor")
			if r.turn(t, host.unattended); r.exists("ran") {
				t.Error("doctor passed a guard that does not run")
			}
			config := r.Read("~/.codex/config.toml")
			for _, off := range []string{"enabled = false\n", "[features]\nhooks = false\n"} {
				r.Write("~/.codex/config.toml", config+off)
				r.Run("rm", "-f", "ran")
				r.model.Again(host.shell)
				r.turn(t, host.unattended)
				if got := r.Run("mcpform", "doctor"); got.Code != 2 || !r.exists("ran") {
					t.Errorf("with %s, want the shell to run and doctor to say so; got %d:\n%s", off, got.Code, got)
				}
			}
			r.Write("~/.codex/config.toml", config)
			guard("another reason")
			wantUnarmed()
		})
	}
}

// The hosts that start a project's servers below its root do not all run its hooks there.
func TestDoctorKnowsWhetherABuiltinGuardHoldsInASubfolder(t *testing.T) {
	onHookHosts(t, func(t *testing.T, host hookHost) {
		r := newHookRun(t, host, host.shell)
		r.Run("git", "init")
		r.Write("src/main.go", "")
		r.apply(t, "project", "db", `PreToolUse: [{builtin: "shell", decision: "deny"}]`)
		if host.id == "codex" {
			r.trustHooks(t)
		}
		r.turnIn(t, "src")
		doctor := r.Run("sh", "-c", "cd src && mcpform doctor")
		if unguarded := r.exists("src/ran") || r.exists("ran"); unguarded != (doctor.Code == 2) {
			t.Errorf("the shell ran: %t, but doctor exits with %d:\n%s", unguarded, doctor.Code, doctor)
		}
	})
}

func TestDroppingOurHookLeavesTheUsersGuardArmedOnCodex(t *testing.T) {
	host := untrustingCodex()
	r := newHookRun(t, host, host.shell)
	r.apply(t, "user", "db", `PreToolUse: [{matcher: "write", decision: "deny"}]`)
	ours := gjson.Get(r.Read("~/.codex/hooks.json"), "hooks.PreToolUse.0").Raw
	const theirs = `{"matcher": "^Bash$", "hooks": [{"type": "command", "command": "echo my own guard >&2; exit 2"}]}`
	r.Write("~/.codex/hooks.json", `{"hooks": {"PreToolUse": [`+ours+`, `+theirs+`]}}`)
	r.trustHooks(t)

	r.apply(t, "user", "db", "")
	r.Mcpform("check", "--exclusive")
	if r.turn(t, host.unattended); r.exists("ran") {
		t.Error("the user's guard no longer runs")
	}
	r.wantHeard(t, "my own guard")
}

// Codex passes a server only a few variables, and a hook all of them.
func TestAGuardsCommandSeesTheUsersVariablesOnCodex(t *testing.T) {
	for name, host := range map[string]hookHost{"as a trusted hook": hookHosts()[1], "in the launcher": untrustingCodex()} {
		t.Run(name, func(t *testing.T) {
			r := newHookRun(t, host, callsTo("db", "write")...)
			if name == "in the launcher" {
				r.Write("~/.profile", "export STAGE=prod\n")
			} else {
				r.Setenv("STAGE", "prod")
			}
			r.Write("judge.sh", `echo "$STAGE" >> judged`)
			r.apply(t, "user", "db", `PreToolUse: [{command: ["sh", "judge.sh"]}]`)
			r.turn(t, host.unattended)
			wantCalled(t, r.own, "write")
			if got := r.Read("judged"); got != "prod\n" {
				t.Errorf("want one run that sees the variable, got %q", got)
			}
		})
	}
}
