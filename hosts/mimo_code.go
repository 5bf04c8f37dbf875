package hosts

func mimoCode() *Host {
	const user = "$XDG/mimocode/mimocode.json"
	return &Host{
		ID: "mimo-code", Name: "MiMo Code", Evidence: vendor("XiaomiMiMo/MiMo-Code, packages/opencode/src/config/mcp.ts"),
		Markers: paths("$XDG/mimocode"),
		User: Files{
			Paths: anyOf(user+"c", user),
			Also: append(others(Merges, "mimocode.json", "mimocode.jsonc"),
				Other{at("~/.claude.json"), []string{"mcpServers"}, Yields}),
		},
		Project: Files{Paths: anyOf("mimocode.jsonc", "mimocode.json"), Also: others(Merges, user, user+"c")},
		Off:     openCodeOff("mimocode.json", "mimocode.jsonc", user, user+"c"),
		Dialect: openCodeDialect(),
		Names:   Names{Folded: re(`[^A-Za-z0-9-]`)},
		Reload:  restart,
		Quirks:  []string{"The files' places come from other tools."},
	}
}
