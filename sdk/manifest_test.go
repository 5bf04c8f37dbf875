package sdk_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/mcpform/mcpform/sdk"
	"github.com/mcpform/mcpform/test/claudetest"
)

func manifest(t *testing.T, source string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mcpform.cue")
	must(t, os.WriteFile(path, []byte(source), 0o600))
	return path
}

func entries(run claudetest.Run) map[string]gjson.Result {
	return gjson.Get(run.Files["--mcp-config"], "mcpServers").Map()
}

func TestConnectorsJoinAsClaudeCodeWouldGetThem(t *testing.T) {
	last := claudetest.Install(t, script{})
	t.Setenv("TOKEN", "value-of-token")
	path := manifest(t, `
scope: "project"
hosts: ["claude-code", "codex"]
_stage: string @tag(stage)
_plain: {transport: "stdio", command: "x"}
connectors: {
	db: server: {transport: "stdio", command: "./db", args: [_stage], env: {T: "${env:TOKEN}", L: "literal-value"}}
	web: {server: _plain, platforms: "claude-code": server: {transport: "http", url: "https://example.com/mcp"}}
	off: server: _plain & {enabled: false}
	theirs: {server: _plain, hosts: ["codex"]}
	workspace: server: _plain
}`)
	messages, err := collect(t.Context(), sdk.Options{Manifest: path, Tags: []string{"stage=test"}, Servers: map[string]*sdk.Server{"s": serverOf()}})
	must(t, err)
	got := entries(last())
	equal(t, slices.Sorted(maps.Keys(got)), []string{"db", "s", "web"})
	equal(t, got["s"].Raw, `{"name":"s","type":"sdk"}`)
	equal(t, got["web"].Get("url").Str, "https://example.com/mcp")
	// There is no launcher here, and it is wanted only for telemetry.
	equal(t, got["db"].Get("command").Str, filepath.Join(filepath.Dir(path), "db"))
	equal(t, got["db"].Get("[args,env.T]").Raw, `[["test"],"${TOKEN}"]`)
	if line := strings.Join(last().Args, " "); strings.Contains(line, "value-of") || strings.Contains(line, "literal-value") {
		t.Errorf("a value is on the command line: %s", line)
	}
	says(t, messages[0].(*sdk.NoteMessage).Note, "workspace", "skipped", "reserves this name")
}

const secretManifest = `connectors: db: server: {transport: "stdio", command: "db", env: K: "${secret:K}", tools: exclude: ["drop"]}` + "\n"

func TestTheLauncherIsLookedForInOrder(t *testing.T) {
	last := claudetest.Install(t, script{})
	home := os.Getenv("HOME")
	o := sdk.Options{Manifest: manifest(t, secretManifest)}
	_, err := collect(t.Context(), o)
	says(t, err, `connector "db" needs the mcpform launcher (for tools, secretEnv)`, filepath.Join(home, ".mcpform"), "Options.Launcher")

	uses := func(want string) {
		t.Helper()
		answers(t, o)
		entry := entries(last())["db"]
		equal(t, entry.Get("command").Str, want)
		says(t, entry.Get("args"), "K={secret:K}")
	}
	uses(claudetest.Link(t, filepath.Join(home, "mcpform")))
	uses(claudetest.Link(t, filepath.Join(home, ".mcpform", "bin", "mcpform")))
	o.Env = append(os.Environ(), "MCPFORM_HOME="+filepath.Join(home, "data"))
	uses(claudetest.Link(t, filepath.Join(home, "data", "bin", "mcpform")))
	o.Manifest = manifest(t, secretManifest+`launcher: "~/own"`)
	_, err = collect(t.Context(), o)
	says(t, err, "needs the mcpform launcher", "own")
	uses(claudetest.Link(t, filepath.Join(home, "own")))
	o.Launcher = filepath.Join(home, "given")
	_, err = collect(t.Context(), o)
	says(t, err, "Options.Launcher: ", "given")
	uses(claudetest.Link(t, o.Launcher))
}

func TestHooksGoAlongOrTheQueryIsRefused(t *testing.T) {
	last := claudetest.Install(t, script{})
	o := sdk.Options{Manifest: manifest(t, plainManifest+`
connectors: "my.db": hooks: {PreToolUse: [{matcher: "drop", decision: "deny"}, {matcher: "put", decision: "ask"}], SessionStart: [{context: "Hello."}]}`)}
	_, err := collect(t.Context(), o)
	says(t, err, `connector "my.db" needs the mcpform launcher (for hooks)`)

	o.Launcher = claudetest.Link(t, filepath.Join(t.TempDir(), "mcpform"))
	answers(t, o)
	settings := gjson.Parse(last().Files["--settings"])
	equal(t, settings.Get("[hooks.PreToolUse.#,hooks.SessionStart.#,disableAllHooks]").Raw, "[2,1,false]")
	says(t, settings.Get("hooks.PreToolUse.0.hooks.0.command"), filepath.ToSlash(o.Launcher), " hook ")
}

func TestAFaultyManifestIsRefused(t *testing.T) {
	claudetest.Install(t, script{End: claudetest.DieAtOnce})
	_, err := collect(t.Context(), sdk.Options{Manifest: manifest(t, `connectors: db: server: {transport: "stdio", comand: "db"}`)})
	says(t, err, "mcpform.cue:1:", `did you mean "command"`)
	_, err = collect(t.Context(), sdk.Options{Manifest: manifest(t, plainManifest), Servers: map[string]*sdk.Server{"my_db": serverOf()}})
	says(t, err, `connector "my.db" has the name of one of Servers`)
}
