package hosts

import (
	"time"

	"github.com/mcpform/mcpform/schema/kinds"
)

func copilotCLI() *Host {
	d := common()
	d.Forms = []Form{stdio("stdio"), stdio("local"), stdio(""), http("http"), http(""), sse("sse")}
	d.Format, d.Cwd = "jsonc", "cwd"
	d.OAuth.Supported = true
	d.Switch = Switch{Key: "disabled", Disables: true}
	d.Timeout = Timeout{Key: "timeout", Unit: time.Millisecond}
	d.Tools = Tools{Include: "tools", Exclude: "excludeTools", Star: true}
	d.Vars = Vars{
		// Not in the URL: a reference in place of its port drops the entry.
		Form: "${NAME}", DefaultForm: "${NAME:-DEFAULT}", In: InAll &^ InURL,
		// An env value that is the name of a set variable becomes that variable's value.
		Rewrites: rewrites(InAll, `\$`).and(InEnv, `^[A-Za-z_]\w*$`),
	}
	d.Environment.Withheld = re(`^(GITHUB_(PERSONAL_ACCESS_|MCP_SERVER_|VERIFICATION_|COPILOT_\w+_)?TOKEN|` +
		`COPILOT_\w*(TOKEN|KEY)|ANTHROPIC_API_KEY|(AZURE_)?OPENAI_API_KEY|OPENAI_BASE_URL)$`)
	file := func(name string) []Path { return paths("$COPILOT_HOME/"+name, "~/.copilot/"+name) }
	trusted := Setting{In: file("config.json"), Key: keys("trustedFolders"), Holds: FolderMark, Reach: Subfolders}
	disabled := Setting{In: file("settings.json"), Key: keys("disabledMcpServers"), Holds: NameMark}
	return &Host{
		ID: "copilot-cli", Name: "GitHub Copilot CLI", Evidence: ran("1.0.102"),
		Markers: paths("$COPILOT_HOME", "~/.copilot"), Commands: []string{"copilot"},
		User: Files{
			Paths: file("mcp-config.json"),
			Also:  others(Shadows, ".mcp.json", ".github/mcp.json"),
			Lock:  Lock{Kind: LockFile, Name: ".mcp-writer.lock"},
		},
		Project: Files{Paths: anyOf(".mcp.json", ".github/mcp.json", ".mcp.json"), Trust: trustFolder},
		Hooks:   copilotCLIHooks(),
		Gates: []Gate{
			untrusted(kinds.Project, trusted),
			switchedOff("take it out of disabledMcpServers in its settings.json", disabled),
		},
		Dialect: d,
		Names:   Names{Folded: re(`[^A-Za-z0-9_]`)},
		Reload:  restart,
		Quirks: []string{
			"A default applies only to an unset variable, not to an empty one.",
			"It ignores `.github/mcp.json` once `.mcp.json` exists.",
			"It keeps `GITHUB_TOKEN`, `GITHUB_PERSONAL_ACCESS_TOKEN` and model providers' keys from servers.",
		},
	}
}
