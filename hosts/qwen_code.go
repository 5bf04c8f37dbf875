package hosts

import "time"

func qwenCode() *Host {
	d := common(http("").under("httpUrl"), sse(""), sse("sse"))
	d.Format, d.Cwd = "jsonc", "cwd"
	d.OAuth.Supported = true
	d.Timeout = Timeout{Key: "timeout", Unit: time.Millisecond, Default: 10 * time.Minute, Startup: true}
	d.Tools = Tools{Include: "includeTools", Exclude: "excludeTools"}
	d.Vars = Vars{Form: "${NAME}", In: InAll, Rewrites: rewrites(InAll, `\$`)}
	user, project := paths("$QWEN_HOME/settings.json", "~/.qwen/settings.json"), paths(".qwen/settings.json")
	return &Host{
		ID: "qwen-code", Name: "Qwen Code", Evidence: ran("0.24.4"),
		Markers: paths("$QWEN_HOME", "~/.qwen"), Commands: []string{"qwen"},
		User: Files{Paths: user, Also: others(Shadows, ".qwen/settings.json", ".mcp.json")},
		Project: Files{
			Paths: project,
			Also:  others(Yields, ".mcp.json"),
			Trust: `run "qwen mcp approve NAME" for each new or changed server`,
		},
		Hooks:          qwenCodeHooks(user, project),
		Gates:          []Gate{excluded(user, project)},
		IgnoresParents: true,
		Off: append(serverLists(),
			denied(nil, "permissions", "deny"), denied(nil, "tools", "disabled"), denied(nil, "tools", "exclude")),
		Dialect: d,
		Reload:  restart,
		Quirks:  []string{savesResolved},
	}
}
