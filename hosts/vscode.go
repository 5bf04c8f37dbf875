package hosts

import "slices"

func vsCode() *Host {
	d := common()
	d.Format, d.Root, d.Cwd = "jsonc", []string{"servers"}, "cwd"
	d.Forms = []Form{stdio("stdio"), stdio(""), http("http"), http(""), sse("sse")}
	d.OAuth.Supported = true
	d.Vars = Vars{
		Form: "${env:NAME}", In: InAll, Home: "${userHome}", Root: "${workspaceFolder}",
		Rewrites: rewrites(InAll, `\$\{`).andTilde(),
	}
	// It appends a PATH in env to its own.
	d.Environment.Dropped = re(`(?i)^PATH$`)
	// Of two servers of one name it turns one off, but a click or a setting starts the other.
	portable := []string{"mcpServers"}
	inProject := othersAt(Beside, portable, at(".mcp.json"))
	return &Host{
		ID: "vscode", Name: "VS Code", Evidence: vendor("microsoft/vscode, src/vs/workbench/api/node/extHostMcpNode.ts"),
		Markers: paths("$VSCODE_PORTABLE/user-data", "$APP/Code/User"), Commands: []string{"code"},
		User: Files{
			Paths: vsCodeUser("mcp.json"),
			Also: slices.Concat(others(Shadows, ".vscode/mcp.json"), inProject,
				othersAt(Beside, portable, movable("COPILOT_HOME", "~/.copilot", "mcp-config.json")...)),
		},
		Project: Files{
			Paths: paths(".vscode/mcp.json"),
			Also:  inProject,
			Trust: "trust each new or changed server when it asks",
		},
		Hooks:   vsCodeHooks(),
		Dialect: d,
		Quirks:  []string{"Each profile has its own user file. Name one with `paths`."},
	}
}

// vsCodeUser is a file in VS Code's user folder, where its extensions keep theirs too.
func vsCodeUser(file string) []Path {
	return paths("$VSCODE_PORTABLE/user-data/User/"+file, "$VSCODE_APPDATA/Code/User/"+file, "$APP/Code/User/"+file)
}
