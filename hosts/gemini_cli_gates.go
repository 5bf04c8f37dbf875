package hosts

func geminiCLITrust(user []Path) Gate {
	folders := paths("$GEMINI_CLI_TRUSTED_FOLDERS_PATH",
		"$GEMINI_CLI_HOME/.gemini/trustedFolders.json", "~/.gemini/trustedFolders.json")
	return untrusted("",
		Setting{Key: []string{"GEMINI_CLI_TRUST_WORKSPACE"}, Holds: "true"},
		Setting{In: user, Key: []string{"security", "folderTrust", "enabled"}, Holds: "false"},
		Setting{folders, []string{FolderMark}, "TRUST_FOLDER", Subfolders, "DO_NOT_TRUST"},
		Setting{folders, []string{FolderMark}, "TRUST_PARENT", Siblings, "DO_NOT_TRUST"},
	)
}

func geminiCLIOff(user []Path) []OffList {
	const tool = "mcp_$NAME_$TOOL"
	policies := append(beside(user, "policies/*.toml"), paths(".gemini/policies/*.toml"))
	return append(serverLists(),
		OffList{Files: beside(user, "mcp-server-enablement.json"), Server: NameMark, Action: "enabled", Off: "false"},
		OffList{Own: true, Key: keys("tools", "exclude"), Tool: tool},
		OffList{Files: policies, Key: keys("rule"), Subject: "mcpName", Server: NameMark, Action: "decision", Off: "deny"},
		OffList{Files: policies, Key: keys("rule"), Subject: "toolName", Tool: tool, Action: "decision", Off: "deny"},
	)
}
