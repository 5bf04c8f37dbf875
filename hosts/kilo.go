package hosts

import "slices"

func kilo() *Host {
	user := []string{"$XDG/kilo/kilo.jsonc", "$XDG/kilo/kilo.json"}
	// Not the project's kilo.json: it loses to an opencode.json, whose cwd Kilo would ignore.
	project := []string{".kilo/kilo.jsonc", ".kilo/kilo.json"}
	all := slices.Concat([]string{
		"$KILO_CONFIG", "~/.kilo/kilo.json", "$XDG/kilo/config.json", "$XDG/kilo/opencode.json",
		"kilo.jsonc", "kilo.json", "opencode.json", "opencode.jsonc",
	}, user, project)
	merged := others(Merges, all...)
	return &Host{
		ID: "kilo", Name: "Kilo", Evidence: ran("7.7.9"),
		Markers: paths("$XDG/kilo"), Commands: []string{"kilo"},
		User: Files{
			Paths: anyOf(user...),
			Also:  merged,
			Requires: []Guard{{
				Unless: at("$XDG/kilo/.bash-permission-migrated"),
				Reason: "a config file that is there at its first run makes it allow all shell commands; " +
					"run kilo once, then apply again",
			}},
		},
		Project: Files{Paths: anyOf(project...), Also: merged},
		Off:     openCodeOff(all...),
		Dialect: openCodeDialect(),
		Names:   Names{Folded: re(`[^A-Za-z0-9-]`)},
		Reload:  restart,
	}
}
