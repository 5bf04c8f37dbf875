package hosts

func bob() *Host {
	// No HTTP form: the IDE and the Shell share the files, and spell it differently.
	return &Host{
		ID: "bob", Name: "IBM Bob", Evidence: vendor("bob.ibm.com/docs/ide/configuration/mcp/mcp-in-bob"),
		Markers: paths("~/.bob"),
		User:    Files{Paths: anyOf("~/.bob/mcp.json", "~/.bob/mcp_settings.json"), Also: others(Shadows, ".bob/mcp.json")},
		Project: Files{Paths: paths(".bob/mcp.json")},
		Dialect: unconfirmed(sse("")),
		Quirks: []string{"Bob Shell reads `~/.bob/mcp_settings.json`. " +
			"Newer releases of the IDE are reported to read `~/.bob/mcp.json`."},
	}
}
