package hosts

func windsurf() *Host {
	d := common(http("").under("serverUrl"), sse("").under("serverUrl"), http(""))
	d.OAuth.Supported = true
	d.Vars = Vars{Form: "${env:NAME}", In: InAll &^ InCwd, Rewrites: rewrites(InAll, `\$\{`).andTilde()}
	// Its docs promise no more, so an entry names each variable that it needs.
	d.Environment = Environment{Passed: sdkVariables(), EmptyIfUnset: true}
	return &Host{
		ID: "windsurf", Name: "Windsurf", Evidence: vendor("docs.windsurf.com/windsurf/cascade/mcp"),
		Markers: paths("~/.codeium/windsurf"), Commands: []string{"windsurf"},
		User:    Files{Paths: paths("~/.codeium/windsurf/mcp_config.json")},
		Dialect: d,
		Reload:  "refresh the servers in its MCP settings",
		Quirks: []string{
			"Releases named Devin Desktop read the files of `devin`.",
			"Its plugins for other IDEs read `~/.codeium/mcp_config.json`. Name it with `paths`.",
			"It offers at most 100 tools.",
		},
	}
}
