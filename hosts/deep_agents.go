package hosts

func deepAgents() *Host {
	d := common(http("http"), http(""), sse("sse"))
	d.OAuth = OAuth{Supported: true, On: Const{"auth", `"oauth"`}}
	d.Tools = Tools{Include: "allowedTools", Exclude: "disabledTools", Globs: true, OneOnly: true}
	d.Vars = shellVars(InAll&^InCwd, rewrites(InAll, `\$\{`))
	d.Environment.Passed = sdkVariables()
	const project = ".deepagents/.mcp.json"
	config := each("~/.deepagents/config.toml")
	return &Host{
		ID: "deep-agents", Name: "Deep Agents Code",
		Evidence: vendor("langchain-ai/deepagents, libs/code/deepagents_code/mcp_tools.py"),
		Markers:  paths("~/.deepagents"),
		User:     Files{Paths: paths("~/" + project), Also: others(Shadows, project, ".mcp.json")},
		Project:  Files{Paths: paths(project), Also: others(Shadows, ".mcp.json"), Trust: approveServers},
		Off:      []OffList{{Files: config, Key: keys("mcp", "disabled_servers"), Server: NameMark}},
		Dialect:  d,
		Names:    plainNames(),
		Reload:   restart,
		Quirks:   []string{"It does not start a server whose entry refers to an unset variable."},
	}
}
