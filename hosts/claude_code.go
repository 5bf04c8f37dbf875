package hosts

import (
	"slices"
	"time"

	"github.com/mcpform/mcpform/schema/kinds"
)

func claudeCode() *Host {
	d := common()
	d.Forms = []Form{stdio("stdio"), stdio(""), http("http"), http("streamable-http"), sse("sse"), {kinds.WS, "ws", "url"}}
	d.OAuth.Supported = true
	d.Timeout = Timeout{Key: "timeout", Unit: time.Millisecond}
	d.Vars = Vars{
		Form: "${NAME}", DefaultForm: "${NAME:-DEFAULT}", In: InAll &^ InCwd,
		// It blanks its own, cloud, CI and package registry credentials, by a list that is
		// not published. These are the families of all that were seen.
		Blanked: re(`(?i)^(ANTHROPIC|CLAUDE|AWS|AZURE|GOOGLE|CLOUDSDK|IDENTITY|MSI|ACTIONS|OTEL|VAULT|NOMAD|` +
			`CONSUL|SONAR|FASTLANE|NPM|PYPI|PIP|UV|POETRY|HATCH|FLIT|TWINE|MATURIN|ANACONDA|BINSTAR|CARGO|GEM|` +
			`COMPOSER|CONAN|VSS|JF)_|_WEBHOOK_URL$|` +
			`^(NODE_AUTH_TOKEN|MCP_CLIENT_SECRET|SSH_SIGNING_KEY|OVERRIDE_GITHUB_TOKEN|DEFAULT_WORKFLOW_TOKEN)$`),
		Rewrites: rewrites(InAll, `\$\{`),
	}
	user := append(anyOf("$CLAUDE_CONFIG_DIR/.config.json", "$CLAUDE_CONFIG_DIR/.claude.json"),
		anyOf("~/.claude/.config.json", "~/.claude.json")...)
	local := othersAt(Shadows, []string{"projects", "$PROJECT", "mcpServers"},
		movable("CLAUDE_CONFIG_DIR", "~", ".claude.json")...)
	ofUser := movable("CLAUDE_CONFIG_DIR", "~/.claude", "settings.json")
	ofProject, private := paths(".claude/settings.json"), paths(".claude/settings.local.json")
	settings := [][]Path{ofUser, ofProject, private}
	return &Host{
		ID: "claude-code", Name: "Claude Code", Evidence: ran("2.1.358"),
		Markers: paths("$CLAUDE_CONFIG_DIR", "~/.claude", "~/.claude.json"), Commands: []string{"claude"},
		User:      Files{Paths: user, Also: append(others(Shadows, ".mcp.json"), local...), Lock: Lock{Kind: LockFolder}},
		Project:   Files{Paths: paths(".mcp.json"), Also: local, Trust: approveServers},
		Hooks:     claudeCodeHooks(ofUser, ofProject, private),
		Gates:     claudeCodeGates(user, settings),
		AllowList: claudeCodeAllowList(slices.Concat(settings...)),
		Off: []OffList{
			denied(settings, "permissions", "deny"),
			{Files: settings, Key: keys("deniedMcpServers"), Subject: "serverName", Server: NameMark},
		},
		Dialect: d,
		Names:   Names{Reserved: []string{"workspace"}, Folded: re(`[^A-Za-z0-9-]`)},
		Reload:  restart,
		Quirks: []string{
			"A default applies only to an unset variable, not to an empty one.",
			"An unset variable with no default arrives as the reference's own text.",
		},
	}
}
