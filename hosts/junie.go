package hosts

func junie() *Host {
	// No remote forms: JetBrains' help page names stdio alone.
	return &Host{
		ID: "junie", Name: "Junie", Evidence: rulesync(),
		Markers: paths("~/.junie"), Commands: []string{"junie"},
		User:    Files{Paths: paths("~/.junie/mcp/mcp.json"), Also: others(Beside, ".junie/mcp/mcp.json")},
		Project: Files{Paths: paths(".junie/mcp/mcp.json")},
		Dialect: unconfirmed(),
		Reload:  restart,
	}
}
