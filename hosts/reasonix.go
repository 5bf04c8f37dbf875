package hosts

func reasonix() *Host {
	d := common(http("http"), http("streamable-http"), sse("sse"))
	d.Format, d.Root, d.NameKey = "toml", []string{"plugins"}, "name"
	d.Vars = shellVars(InAll&^InCwd, rewrites(InAll, `\$\{`))
	const hides = "a new config file would keep it from migrating the old one; run reasonix once, then apply again"
	return &Host{
		ID: "reasonix", Name: "Reasonix", Evidence: vendor("esengine/DeepSeek-Reasonix, internal/config/expand.go"),
		Markers: paths("$REASONIX_HOME", "$APP/reasonix", "~/.reasonix"), Commands: []string{"reasonix"},
		User: Files{
			Paths: []Path{
				at("$REASONIX_HOME/config.toml"), at("$APP/reasonix/config.toml").on("windows"),
				at("~/.reasonix/config.toml"),
			},
			Also: others(Shadows, "reasonix.toml"),
			Requires: []Guard{
				{If: at("$APP/reasonix/config.toml"), Reason: hides},
				{If: at("~/.config/reasonix/config.toml"), Reason: hides},
				{If: at("~/.reasonix/reasonix.toml"), Reason: hides},
				{If: at("~/.reasonix/config.json"), Reason: hides},
			},
		},
		Project: Files{Paths: paths("reasonix.toml")},
		Off:     []OffList{{Key: keys("auto_start"), Off: "false"}},
		Dialect: d,
		Reload:  restart,
		Quirks:  []string{"It also takes the servers in a project's `.mcp.json`."},
	}
}
