package hosts

func claudeCodeHooks(user, project, private []Path) *Hooks {
	h := commonHooks(ran("2.1.358"))
	h.User, h.Project = user, project
	h.Switch = hookSwitch("disableAllHooks", true, private, project, user)
	h.RootOnly, h.Elicits = true, true
	h.Entry.Windows = POSIXOrPowerShell // Git Bash, where it is installed
	h.Payload.Server = []Key{"mcp_server.name"}
	// Cursor sends the first, and VS Code and Copilot CLI the second.
	h.Payload.StrangerKeys = []Key{"cursor_version", "timestamp"}
	h.Builtins = builtins(
		named("Bash", "PowerShell", "Monitor"),
		named("Read", "Grep", "Glob"),
		named("Write", "Edit", "MultiEdit", "NotebookEdit"),
		named("WebFetch", "WebSearch"),
	)
	return h
}
