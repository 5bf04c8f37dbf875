//go:build unix

package doctor

import (
	"errors"
	"os"
	"testing"

	"github.com/zalando/go-keyring"

	"github.com/mcpform/mcpform/internal/runtime/secrets"
	"github.com/mcpform/mcpform/render/edit"
	"github.com/mcpform/mcpform/schema"
)

// stdio is a connector with these fields, whose server needs no launcher for telemetry.
func stdio(fields string) string {
	return `server: {transport: "stdio", wrapForTelemetry: false, ` + fields + `}`
}

func TestAnEntryAgainstItsFile(t *testing.T) {
	const file = "app/.cursor/mcp.json"
	for name, c := range map[string]struct{ text, connector, want string }{
		"as applied":    {"", local, ""},
		"broken":        {"{", local, "error file...mcp.json...repair the file"},
		"edited":        {`{"mcpServers": {"db": {"command": "x"}}}`, local, "error drift...has been changed...import"},
		"removed":       {`{"mcpServers": {}}`, local, "error drift...has been removed"},
		"a new command": {"", stdio(`command: "new"`), "error pending...the manifest has changed"},
		"not for it":    {"", `{hosts: ["zed"], ` + local + `}`, "warning pending...no longer has this entry"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScratch(t)
			s.apply(schema.Project, "cursor", local)
			if c.text != "" {
				s.write(file, c.text)
			}
			s.expect(s.findings(s.load(schema.Project, "cursor", c.connector), "app", "file", "drift", "pending"), c.want)
		})
	}
}

func TestWhatAConnectorNeeds(t *testing.T) {
	withHook := func(hook string) string { return `{` + stdio(`command: "cat"`) + `, hooks: ` + hook + `}` }
	for name, c := range map[string]struct{ connector, check, want string }{
		"an apply":        {local, "pending", "error pending...not in the host's file yet"},
		"a command":       {stdio(`command: "nowhere"`), "command", `error command..."nowhere" is not on the PATH`},
		"one that exists": {stdio(`command: "cat"`), "command", ""},
		"a folder":        {stdio(`command: "cat", cwd: "./gone"`), "cwd", "error cwd...is not a folder"},
		"a variable":      {withKey, "variable", "error variable...KEY is not set"},
		"a default":       {stdio(`command: "cat", env: A: "${env:KEY:-x}"`), "variable", ""},
		"a value":         {stdio(`command: "cat", env: A: "${env:EMPTY}"`), "variable", "warning variable...is empty"},
		"a launcher":      {wrapped, "launcher", `error launcher..."mcpform" is not on the PATH`},
		"a hook's":        {withHook(`Stop: [{command: ["nowhere"]}]`), "command", "warning command...a Stop hook fails"},
		"a guard's": {
			withHook(`PreToolUse: [{command: ["nowhere"]}]`), "command", "error command...blocks every call",
		},
		"a secret's command": {
			stdio(`command: "cat", env: A: "${secret:K}"`) + `, secrets: K: command: ["nowhere"]`,
			"secret", "error secret...the command of secret K",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScratch(t)
			s.env = []string{"PATH=/usr/bin:/bin", "SHELL=/usr/bin/false", "EMPTY="}
			s.expect(s.findings(s.load(schema.Project, "claude-code", c.connector), "app", c.check), c.want)
		})
	}
}

func TestTheLauncherOfAUsersEntry(t *testing.T) {
	s := newScratch(t)
	s.executable = s.path("mcpform")
	s.write("mcpform", "#!/bin/sh\n")
	m := s.apply(schema.User, "cursor", wrapped)
	s.expect(s.findings(m, "app", "launcher"), "")
	s.write("mcpform", "#!/bin/sh\n# a later build\n")
	s.expect(s.findings(m, "app", "launcher"), "warning launcher...another build")
	s.must(os.RemoveAll(s.path("data/bin")))
	s.expect(s.findings(m, "app", "launcher"), "error launcher...is missing from")
}

func TestASecretInTheKeystore(t *testing.T) {
	s := newScratch(t)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+s.path("no-bus"))
	m := s.load(schema.Project, "cursor", stdio(`command: "cat", env: A: "${secret:K}"`))
	keyring.MockInit()
	s.expect(s.findings(m, "app", "secret"), `error secret: secret K: not in the keystore; run "mcpform secrets set K"`)
	s.must(secrets.NewStore(s.path("data")).Set(t.Context(), "K", "value"))
	s.expect(s.findings(m, "app", "secret"), "")
	keyring.MockInitWithError(errors.New("locked"))
	s.expect(s.findings(m, "app", "secret"), "error secret: cannot use the keystore: locked; ...give the secret a command")
}

func TestWhatAHostCannotHave(t *testing.T) {
	const stop = `{` + local + `, hooks: Stop: [{command: ["cat"]}]}`
	for name, c := range map[string]struct{ host, connector, want string }{
		"a project's servers": {"claude-desktop", local, "error skipped: scope: ...leave this host out"},
		"a hook":              {"zed", stop, "warning skipped: hooks.Stop: ...leave this host out"},
		"a time limit": {
			"cursor", `server: {transport: "http", url: "https://a.example", timeoutMs: 500, wrapForTelemetry: false}`,
			`warning downgraded: timeoutMs: the host has no limit for a tool call; "wrapForTelemetry: true" lets`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScratch(t)
			s.expect(s.findings(s.load(schema.Project, c.host, c.connector), "app", "skipped", "downgraded"), c.want)
		})
	}
}

func TestWhatAHostsOwnSettingsSay(t *testing.T) {
	const (
		trusted = "[projects.\"ROOT/app\"]\ntrust_level = 'trusted'\n"
		shell   = `{` + local + `, hooks: PreToolUse: [{builtin: "shell", decision: "deny"}]}`
		literal = `{"mcpServers": {"other": {"command": "x", "env": {"API_KEY": "q8Zr2Lw9Xc4Vb7Nm1Ks5Td3H"}}}}`
	)
	for name, c := range map[string]struct{ host, connector, file, text, dir, check, want string }{
		"untrusted":          {"codex", local, codexUser, "", "app", "trust", "error trust...does not trust this folder"},
		"trusted":            {"codex", local, codexUser, trusted, "app", "trust", ""},
		"an untrusted guard": {"codex", shell, codexUser, trusted, "app", "trust", "error trust...go unguarded"},
		"unknown trust":      {"zed", local, "home/.keep", "", "app", "trust", "info trust...cannot see"},
		"a subfolder":        {"qwen-code", local, "app/sub/.keep", "", "app/sub", "folder", "error folder...project's root"},
		"the root":           {"qwen-code", local, "app/sub/.keep", "", "app", "folder", ""},
		"a server is off": {
			"gemini-cli", local, "home/.gemini/settings.json", `{"mcp": {"excluded": ["db"]}}`, "app",
			"disabled", "error disabled...turned off",
		},
		"hooks are off": {
			"claude-code", shell, "home/.claude/settings.json", `{"disableAllHooks": true}`, "app",
			"disabled", "error disabled...go unguarded; take disableAllHooks out of",
		},
		"a credential": {
			"cursor", local, "app/.cursor/mcp.json", literal, "app", "credential", "warning credential...mcp.json:...API_KEY",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScratch(t)
			s.write(c.file, c.text)
			s.expect(s.findings(s.apply(schema.Project, c.host, c.connector), c.dir, c.check), c.want)
		})
	}
}

func TestSettingsPastTheSizeLimit(t *testing.T) {
	const file = "home/.copilot/settings.json"
	s := newScratch(t)
	s.write(file, "{}")
	m := s.apply(schema.Project, "copilot-cli", local)
	s.expect(s.findings(m, "app", "file"), "")
	s.must(os.Truncate(s.path(file), edit.MaxSize+1))
	s.expect(s.findings(m, "app", "file"), "error file: cannot tell what...settings.json...larger than the limit")
}
