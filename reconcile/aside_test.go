package reconcile

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/mcpform/mcpform/schema"
)

// hostSecret is short and plain, so that only its place can get it masked.
const hostSecret = "canary"

func (r *rig) remote(head, url, more string) *schema.Manifest {
	r.Helper()
	return r.manifest("a", fmt.Sprintf("%s\nconnectors: w: server: {transport: \"http\", url: %q, %s}", head, url, more))
}

func (r *rig) lacks(name, part string) {
	r.Helper()
	if data, _ := os.ReadFile(r.path(name)); strings.Contains(string(data), part) { // a missing file lacks it
		r.Fatalf("%s has %s:\n%s", name, part, data)
	}
}

// withHelper applies a remote server, and saves a key in its entry as its host would.
func withHelper(t *testing.T, head, file string) *rig {
	r := newRig(t)
	r.apply(r.remote(head, "https://a.example/mcp", ""))
	r.edit(file, `"url"`, `"helper": "`+hostSecret+`", "url"`)
	return r
}

const claude = `hosts: ["claude-code"]`

func TestTheHostsKeysSurviveOffAndOnAndStayPrivate(t *testing.T) {
	for head, file := range map[string]string{claude: claudeFile, claude + `, scope: "project"`: "a/.mcp.json"} {
		r := withHelper(t, head, file)
		r.same("delete w", r.apply(r.remote(head, "https://a.example/mcp", "enabled: false")))
		r.lacks("data/state.json", hostSecret)

		on := r.remote(head, "https://A.example:443/v2", "")
		plan := r.plan(on)
		r.must(r.engine().Save(plan, r.path("plan")))
		r.lacks("plan", hostSecret)
		r.same(false, strings.Contains(shown(plan), hostSecret))
		r.same("create w", r.carryOut(r.saved("plan")))
		r.holds(file, hostSecret)
		r.settled(on)

		r.same("delete w", r.rollback(on, 0))
		r.apply(on)
		r.holds(file, hostSecret)

		// A key that the user takes out stays out.
		r.edit(file, `"helper"`, `"other"`)
		r.apply(r.remote(head, "https://a.example/v3", ""))
		r.lacks(file, "helper")
	}
}

func TestTheHostsKeysEndWithTheirConnector(t *testing.T) {
	r := withHelper(t, claude, claudeFile)
	r.apply(r.remote(claude, "https://a.example/mcp", "enabled: false"))
	r.apply(r.manifest("a", claude, "db=1"))
	r.apply(r.remote(claude, "https://a.example/mcp", ""))
	r.lacks(claudeFile, hostSecret)
}

func TestTheHostsKeysMoveWithTheirEntryButNotIntoARepository(t *testing.T) {
	const head, dir = `hosts: ["opencode"]`, "home/.config/opencode/"
	r := withHelper(t, head, dir+"opencode.json")
	r.write(dir+"opencode.jsonc", "{}")
	r.same("create w, delete w", r.apply(r.load("a")))
	r.holds(dir+"opencode.jsonc", hostSecret)

	r.write("a/.git/HEAD", "")
	r.apply(r.remote(head+`, paths: opencode: "committed.json"`, "https://a.example/mcp", ""))
	r.lacks("a/committed.json", hostSecret)
	r.apply(r.remote(head, "https://a.example/mcp", ""))
	r.holds(dir+"opencode.jsonc", hostSecret)
}

func TestTheHostsKeysNeverFollowAURLToAnotherOrigin(t *testing.T) {
	const bridged = `tools: exclude: ["x*"]`
	for _, url := range []string{"https://b.example/mcp", "http://a.example/mcp", "https://a.example:8443/mcp", "${env:URL}"} {
		for _, more := range []string{"", bridged} {
			r := withHelper(t, claude, claudeFile)
			other := r.remote(claude, url, more)
			r.same("conflict w", actions(r.plan(other)))
			r.same("update w", r.apply(other, "w"))
			r.lacks(claudeFile, hostSecret)
			r.apply(r.remote(claude, "https://a.example/mcp", ""))
			r.holds(claudeFile, hostSecret)

			r.apply(r.remote(claude, url, "enabled: false"))
			r.same("create w", r.apply(r.remote(claude, url, more)))
			r.lacks(claudeFile, hostSecret)
		}
	}
}

func TestARollbackTakesNoKeyBackToAnotherOrigin(t *testing.T) {
	r := newRig(t)
	r.apply(r.remote(claude, "https://a.example/mcp", ""))
	m := r.remote(claude, "https://b.example/mcp", "")
	r.same("update w", r.apply(m))
	r.edit(claudeFile, `"url"`, `"helper": "`+hostSecret+`", "url"`)
	r.rollback(m, 0)
	r.lacks(claudeFile, hostSecret)
}

func TestKeysThatABridgedEntryCannotHoldComeBackAfterIt(t *testing.T) {
	r, head := newRig(t), `hosts: ["codex"]`
	r.apply(r.remote(head, "https://a.example/mcp", ""))
	r.write(codexFile, r.read(codexFile)+"scopes = ['read']\n")
	r.same("update w", r.apply(r.remote(head, "https://a.example/mcp", `tools: exclude: ["x*"]`), "w"))
	r.lacks(codexFile, "scopes")
	r.apply(r.remote(head, "https://a.example/mcp", ""))
	r.holds(codexFile, "scopes")
}

func TestTheHostsKeysStayInTheirProfile(t *testing.T) {
	r := withHelper(t, claude, claudeFile)
	r.apply(r.remote(claude, "https://a.example/mcp", "enabled: false"))
	work := r.engine()
	work.Machine.Getenv = func(name string) string { return map[string]string{"CLAUDE_CONFIG_DIR": r.path("work")}[name] }
	r.same("create w", r.carryOut(work.Plan(r.remote(claude, "https://a.example/mcp", ""), Options{})))
	r.holds("work/.claude.json", "a.example")
	r.lacks("work/.claude.json", hostSecret)
}

func TestABridgeNeverSilentlyTakesThePlaceOfTheHostsSignIn(t *testing.T) {
	const url, bridged = "https://a.example/mcp", `tools: exclude: ["x*"]`
	for _, auth := range []string{"", `auth: type: "oauth", `, `auth: {type: "bearerSecret", secret: "s"}, `} {
		r := withHelper(t, claude, claudeFile)
		r.edit(claudeFile, `"helper"`, `"note": "stays", "headersHelper"`)
		m := r.remote(claude, url, auth+bridged)
		c := r.plan(m).Changes[0]
		r.same(auth == "", c.Action == Conflict && strings.Contains(c.Fix, "bearerSecret") && !c.Refused)
		r.same("update w", r.apply(m, "w"))
		r.lacks(claudeFile, hostSecret)
		r.holds(claudeFile, "stays")
		r.settled(m)
		r.rollback(m, 0)
		r.holds(claudeFile, hostSecret)
		r.apply(m, "w")
		r.apply(r.remote(claude, url, ""))
		r.holds(claudeFile, hostSecret)

		r.apply(r.remote(claude, url, "enabled: false"))
		r.same(auth == "", actions(r.plan(r.remote(claude, url, auth+bridged))) == "conflict w")
	}
}

func TestTheHostsOffSwitchesFollowAURLAnywhere(t *testing.T) {
	const head, file = `hosts: ["windsurf"]`, "home/.codeium/windsurf/mcp_config.json"
	switches := []string{`"disabled": true`, `"disabledTools"`, `"drop"`}
	r := newRig(t)
	r.write(file, "{}")
	r.apply(r.remote(head, "http://localhost:3000/mcp", ""))
	r.edit(file, `"serverUrl"`, `"disabled": true, "disabledTools": ["drop"], "serverUrl"`)
	r.same("update w", r.apply(r.remote(head, "http://localhost:3001/mcp", "")))
	r.holds(file, switches...)

	r.edit(file, `"serverUrl"`, `"helper": "`+hostSecret+`", "serverUrl"`)
	m := r.remote(head, "http://localhost:3002/mcp", "")
	r.same("conflict w", actions(r.plan(m)))
	r.apply(m, "w")
	r.holds(file, switches...)
	r.lacks(file, hostSecret)

	r.same("delete w", r.apply(r.remote(head, "http://localhost:3002/mcp", "enabled: false")))
	r.apply(r.remote(head, "http://localhost:3003/mcp", ""))
	r.holds(file, switches...)
	r.lacks(file, hostSecret)
}
