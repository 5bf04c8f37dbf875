package hosts

func jetBrainsAI() *Host {
	return &Host{
		ID: "jetbrains-ai", Name: "JetBrains AI Assistant", Evidence: rulesync(),
		Markers: paths("~/.ai/mcp"),
		User:    Files{Paths: paths("~/.ai/mcp/mcp.json"), Also: others(Beside, ".ai/mcp/mcp.json")},
		Project: Files{Paths: paths(".ai/mcp/mcp.json")},
		Dialect: unconfirmed(),
		Reload:  restartApp,
	}
}
