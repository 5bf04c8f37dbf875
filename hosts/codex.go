package hosts

import (
	"time"

	"github.com/mcpform/mcpform/schema/kinds"
)

func codex() *Host {
	user := movable("CODEX_HOME", "~/.codex", "config.toml")
	system := func(file string) []Path {
		return []Path{at("$ETC/codex/" + file), at("$SYSTEM/OpenAI/Codex/" + file).on("windows")}
	}
	defaults := othersAt(Underlies, nil, system("config.toml")...)
	trusted := Setting{In: user, Key: keys("projects", FolderMark, "trust_level"), Holds: "trusted"}
	return &Host{
		ID: "codex", Name: "Codex", Evidence: ran("0.177.4"),
		Markers: paths("$CODEX_HOME", "~/.codex"), Commands: []string{"codex"},
		User: Files{Paths: user, Also: append(others(Merges, ".codex/config.toml"), defaults...)},
		Project: Files{
			Paths: paths(".codex/config.toml"),
			Also:  append(othersAt(Merges, nil, user...), defaults...),
			Trust: "trust the project when it asks",
		},
		Hooks:     codexHooks(user),
		Gates:     []Gate{untrusted(kinds.Project, trusted)},
		AllowList: &AllowList{Form: IdentityTable, Managed: system("requirements.toml"), Allow: "mcp_servers"},
		Dialect: Dialect{
			Format: "toml", Root: []string{"mcp_servers"},
			Forms: []Form{stdio(""), http("")},
			Args:  "args", Env: "env", Cwd: "cwd",
			Headers: "http_headers", EnvHeaders: "env_http_headers", BearerEnv: "bearer_token_env_var",
			OAuth:       OAuth{Supported: true},
			RemoteOnly:  []Key{"http_headers_helper", "oauth", "oauth_resource", "scopes"},
			Switch:      Switch{Key: "enabled"},
			Timeout:     Timeout{Key: "tool_timeout_sec", Unit: time.Second, Fractions: true},
			Tools:       Tools{Include: "enabled_tools", Exclude: "disabled_tools"},
			Environment: Environment{Passed: re(`^(HOME|LANG|LOGNAME|PATH|SHELL|TERM|TMPDIR|USER)$`), Forward: "env_vars"},
		},
		Names:  Names{Valid: re(`^[a-zA-Z0-9_:@/.-]+$`), Rule: "ASCII letters, digits and _ : @ / . -"},
		Reload: restart,
	}
}
