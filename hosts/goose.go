package hosts

import "time"

func goose() *Host {
	user := []Path{
		at("$GOOSE_PATH_ROOT/config/config.yaml"),
		at("$APP/Block/goose/config/config.yaml").on("windows"),
		at("$XDG/goose/config.yaml"),
	}
	return &Host{
		ID: "goose", Name: "Goose", Evidence: vendor("aaif-goose/goose, crates/goose/src/agents/extension.rs"),
		Markers: paths("$GOOSE_PATH_ROOT/config", "$XDG/goose", "$APP/Block/goose"),
		User:    Files{Paths: user},
		Off:     []OffList{{Files: beside(user, "permission.yaml"), Key: keys("user", "never_allow"), Tool: "$NAME__$TOOL"}},
		Dialect: Dialect{
			Format: "yaml", Root: []string{"extensions"}, TypeKey: "type", EchoName: "name",
			Forms: []Form{stdio("stdio").under("cmd"), http("streamable_http").under("uri")},
			Args:  "args", AlwaysArgs: true, Env: "envs", Cwd: "cwd", Headers: "headers",
			OAuth:   OAuth{Supported: true},
			Switch:  Switch{Key: "enabled", Required: true},
			Timeout: Timeout{Key: "timeout", Unit: time.Second, Default: 5 * time.Minute, Startup: true},
			Tools:   Tools{Include: "available_tools", EmptyAllows: true},
			Vars:    Vars{Rewrites: rewrites(InURL|InHeaders|InCwd, `\$`)},
			Environment: Environment{Dropped: re(`(?i)^(PATH(EXT)?|SYSTEMROOT|WINDIR|(DY)?LD_.*|PYTHON(PATH|HOME)|` +
				`NODE_OPTIONS|RUBYOPT|GEM_(PATH|HOME)|CLASSPATH|GO111MODULE|GOROOT|APPINIT_DLLS|SESSIONNAME|` +
				`COMSPEC|TE?MP|LOCALAPPDATA|USERPROFILE|HOME(DRIVE|PATH))$`)},
		},
		Names:  Names{Folded: re(`[^A-Za-z0-9-]`), Lower: true},
		Reload: restart,
		Quirks: []string{
			"Its built-in extensions, such as `developer`, share the map of servers.",
			"It ignores spaces in names.",
		},
	}
}
