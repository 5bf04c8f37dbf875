package hosts

func cursor() *Host {
	d := common()
	d.Forms = []Form{stdio("stdio"), stdio(""), http(""), sse(""), http("http"), sse("sse")}
	d.OAuth.Supported = true
	d.Vars = Vars{
		Form: "${env:NAME}", In: InAll &^ InCwd, Home: "${userHome}", Root: "${workspaceFolder}",
		Rewrites: rewrites(InAll, `\$\{`).andTilde(),
	}
	// Its docs promise no more, so an entry names each variable that it needs.
	d.Environment.Passed = sdkVariables()
	cli := each("~/.cursor/cli-config.json", ".cursor/cli.json")
	return &Host{
		ID: "cursor", Name: "Cursor", Evidence: vendor("cursor.com/docs/mcp"),
		Markers: paths("~/.cursor"), Commands: []string{"cursor", "cursor-agent"},
		User:    Files{Paths: paths("~/.cursor/mcp.json"), Also: others(Shadows, ".cursor/mcp.json")},
		Project: Files{Paths: paths(".cursor/mcp.json"), Trust: "enable the project's servers when it asks"},
		Hooks:   cursorHooks(),
		Off: []OffList{
			{Files: cli, Key: keys("permissions", "deny"), Tool: "Mcp($NAME:$TOOL)"},
			{Files: each("~/.cursor/projects/$SLUG/mcp-disabled.json"), Server: NameMark},
		},
		Dialect: d,
	}
}
