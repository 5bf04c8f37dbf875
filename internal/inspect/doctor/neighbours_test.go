//go:build unix

package doctor

import (
	"testing"

	"github.com/mcpform/mcpform/reconcile"
	"github.com/mcpform/mcpform/schema"
)

const (
	local     = `server: {transport: "stdio", command: "db", wrapForTelemetry: false}`
	wrapped   = `server: {transport: "stdio", command: "db"}`
	filtered  = `server: {transport: "stdio", command: "db", tools: exclude: ["drop"]}`
	off       = `server: {transport: "stdio", command: "db", enabled: false}`
	guarded   = `{server: {transport: "stdio", command: "db"}, hooks: PreToolUse: [{matcher: "drop", decision: "deny"}]}`
	remote    = `server: {transport: "http", url: "https://a.example/mcp"}`
	withToken = `server: {transport: "http", url: "https://a.example/mcp", auth: {type: "bearerEnv", bearerEnvVar: "TOKEN"}}`
	withKey   = `server: {transport: "stdio", command: "db", env: KEY: "${env:KEY}"}`

	codexUser, codexProject = "home/.codex/config.toml", "app/.codex/config.toml"
	table                   = "[mcp_servers.db]\n"
)

func TestAProjectsEntryAmongTheHostsOtherFiles(t *testing.T) {
	const openCode, claude = "home/.config/opencode/opencode.json", "home/.claude.json"
	inLocalScope := func(entry string) string { return `{"projects": {"ROOT/app": {"mcpServers": {"db": ` + entry + `}}}}` }
	for name, c := range map[string]struct{ host, connector, file, text, want string }{
		"a token is inherited":       {"codex", remote, codexUser, table + "url = 'https://b.example'\nbearer_token_env_var = 'T'", "error conflict...its bearer_token_env_var; give"},
		"a login is inherited":       {"codex", remote, codexUser, table + "url = 'https://b.example'\nhttp_headers_helper = 'x'", "error conflict...http_headers_helper"},
		"a login for that origin":    {"codex", remote, codexUser, table + "url = 'https://a.example/v2'\nhttp_headers_helper = 'x'", ""},
		"two transports":             {"codex", local, codexUser, table + "url = 'https://b.example'", "error conflict...its url"},
		"two transports while off":   {"codex", off, codexUser, table + "url = 'https://b.example'", "error conflict...url"},
		"an off switch is inherited": {"codex", local, codexUser, table + "command = 'db'\nenabled = false", "error conflict...enabled"},
		"arguments are inherited":    {"codex", local, codexUser, table + "command = 'x'\nargs = ['y']", "error conflict...args"},
		"all is overridden":          {"codex", wrapped, codexUser, table + "command = 'x'\nargs = ['y']\nstartup_timeout_sec = 5", ""},
		"the project turns it off":   {"codex", off, codexUser, table + "command = 'x'\nenv = {A = 'b'}", ""},
		"the system's defaults":      {"codex", local, "etc/codex/config.toml", table + "command = 'x'\ncwd = '/'", "error conflict...its cwd;"},
		"headers are merged":         {"opencode", remote, openCode, `{"mcp": {"db": {"type": "remote", "url": "https://b.example", "headers": {"A": "b"}}}}`, "error conflict...headers"},
		"the type decides":           {"opencode", local, openCode, `{"mcp": {"db": {"type": "remote", "url": "https://b.example", "headers": {"A": "b"}}}}`, ""},
		"a file that may win":        {"opencode", local, "home/.opencode/opencode.json", `{"mcp": {"db": {"type": "local", "command": ["x"]}}}`, "error conflict...command"},
		"local scope, no filter":     {"claude-code", filtered, claude, inLocalScope(`{"command": "db"}`), "error conflict...without its tool filter"},
		"local scope, no guard":      {"claude-code", guarded, claude, inLocalScope(`{"command": "db"}`), "error conflict...without its guards"},
		"local scope, not off":       {"claude-code", off, claude, inLocalScope(`{"command": "db"}`), "error conflict...without its off switch"},
		"local scope, another":       {"claude-code", wrapped, claude, inLocalScope(`{"command": "x"}`), "error shadowed...replaces this one"},
		"local scope, the same":      {"claude-code", wrapped, claude, inLocalScope(`{"command": "db"}`), "warning shadowed"},
		"off, but in a shared file":  {"vscode", off, "app/.mcp.json", `{"mcpServers": {"db": {"command": "db"}}}`, "error conflict...without its off switch"},
		"the system's entry":         {"gemini-cli", local, "etc/gemini-cli/settings.json", `{"mcpServers": {"db": {"command": "x"}}}`, "error shadowed"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScratch(t)
			s.write(c.file, c.text)
			s.expect(s.findings(s.load(schema.Project, c.host, c.connector), "app", "conflict", "shadowed"), c.want)
		})
	}
}

func TestAUsersEntryUnderAProjects(t *testing.T) {
	const trust = "[projects.\"ROOT/app\"]\ntrust_level = 'trusted'\n"
	for name, c := range map[string]struct{ connector, user, project, dir, want string }{
		"a token would leave":       {withToken, trust, "url = 'https://b.example'", "app", "error conflict...gives TOKEN to another server"},
		"seen from a subfolder":     {withToken, trust, "url = 'https://b.example'", "app/sub", "error conflict...TOKEN"},
		"seen from anywhere":        {withToken, trust, "url = 'https://b.example'", "home", "error conflict...TOKEN"},
		"not trusted yet":           {withToken, "", "url = 'https://b.example'", "app", "error shadowed...once you trust"},
		"a variable would leave":    {withKey, trust, "command = 'x'\nargs = []", "app", "error conflict...gives KEY"},
		"only the command changes":  {withKey, trust, "command = 'x'", "app", "error conflict...gives KEY"},
		"the same server, bare":     {withKey, trust, "command = 'db'\nargs = []", "app", "warning shadowed"},
		"the host would fail":       {local, trust, "url = 'https://b.example'", "home", "error conflict...the host refuses"},
		"the same origin":           {withToken, trust, "url = 'https://a.example/readonly'", "app", "warning shadowed"},
		"the project turns it off":  {withKey, trust, "enabled = false", "app", "warning shadowed"},
		"the project turns it on":   {off, trust, "enabled = true", "app", "error shadowed...without its off switch"},
		"the filter is replaced":    {filtered, trust, "command = 'x'\nargs = []\ndisabled_tools = []", "app", "error shadowed...without its tool filter"},
		"the filter is inherited":   {filtered, trust, "command = 'x'\nargs = []", "app", "warning shadowed"},
		"another project's own say": {off, trust, "enabled = true", "home", ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScratch(t)
			s.write(codexUser, c.user)
			s.write(codexProject, table+c.project)
			s.expect(s.findings(s.load(schema.User, "codex", c.connector), c.dir, "conflict", "shadowed"), c.want)
		})
	}
}

func TestARepositorysOverrideIsNeverAConflictForTheUser(t *testing.T) {
	for connector, want := range map[string]string{
		wrapped:  "warning shadowed",
		filtered: "error shadowed...without its tool filter",
		guarded:  "error shadowed...without its guards",
		off:      "error shadowed...without its off switch",
	} {
		s := newScratch(t)
		s.write("app/.mcp.json", `{"mcpServers": {"db": {"command": "x"}}}`)
		s.expect(s.findings(s.load(schema.User, "claude-code", connector), "app/sub", "conflict", "shadowed"), want)
	}
}

func TestAFileThatAVariableHasMovedDoesNotCount(t *testing.T) {
	s := newScratch(t)
	s.write(codexUser, table+"url = 'https://b.example'")
	s.env = s.env.With("CODEX_HOME", s.path("elsewhere"))
	s.expect(s.findings(s.load(schema.Project, "codex", local), "app", "conflict"), "")
}

func TestAProjectThatKeepsTheUsersGuardLosesNothing(t *testing.T) {
	s := newScratch(t)
	e := s.engine()
	plan, err := e.Plan(s.load(schema.Project, "claude-code", guarded), reconcile.Options{})
	s.must(err)
	s.must(e.Apply(t.Context(), plan))
	s.expect(s.findings(s.load(schema.User, "claude-code", guarded), "app", "conflict", "shadowed"), "warning shadowed")
}
