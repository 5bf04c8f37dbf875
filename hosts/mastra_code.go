package hosts

func mastraCode() *Host {
	d := common(http(""), http("http"))
	d.Vars = shellVars(InEnv|InURL|InHeaders, rewrites(InEnv|InURL|InHeaders, `\$`))
	// Its loader promises no more, so an entry names each variable that it needs.
	d.Environment = Environment{Passed: sdkVariables(), EmptyIfUnset: true}
	const project, file = ".mastracode/mcp.json", "/mastracode/mcp-state.json"
	state := [][]Path{{
		at("$APP" + file).on("darwin"), at("$APP" + file).on("windows"),
		at("$XDG_DATA_HOME" + file), at("~/.local/share" + file),
	}}
	return &Host{
		ID: "mastra-code", Name: "Mastra Code", Evidence: vendor("mastra-ai/mastra, mastracode/sdk/src/mcp/config.ts"),
		Markers: paths("~/.mastracode"), Commands: []string{"mastracode"},
		User:    Files{Paths: paths("~/" + project), Also: others(Shadows, project, ".mcp.json")},
		Project: Files{Paths: paths(project), Also: others(Yields, ".mcp.json")},
		Off: []OffList{
			{Files: state, Key: keys("global", "allDisabled"), Off: "true"},
			{Files: state, Key: keys("global", "disabledServers"), Server: NameMark},
			{Files: state, Key: keys("projects", FolderMark, "serverOverrides"), Server: NameMark, Off: "disabled"},
		},
		Dialect: d,
		Reload:  restart,
	}
}
