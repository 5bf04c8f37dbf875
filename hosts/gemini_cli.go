package hosts

import (
	"slices"
	"time"
)

const savesResolved = "Its own `mcp add` and `mcp remove` save the other entries with their variables resolved. " +
	"The plan shows that as drift, and apply puts the references back."

func geminiCLI() *Host {
	d := common(http("http"), sse("sse"), http("").under("httpUrl"), http(""))
	d.Format, d.Cwd = "jsonc", "cwd"
	d.OAuth.Supported = true
	d.Timeout = Timeout{Key: "timeout", Unit: time.Millisecond, Default: 10 * time.Minute, Startup: true}
	d.Tools = Tools{Include: "includeTools", Exclude: "excludeTools"}
	d.Vars = Vars{
		Form: "${NAME}", DefaultForm: "${NAME:-DEFAULT}", In: InAll,
		Loss: `the host cuts a variable's value at any "$" in it`, LossIn: InEnv | InHeaders,
		Rewrites: rewrites(InAll, `\$`),
	}
	d.Environment = Environment{
		Passed: re(`^(HOME|PATH)$`), EmptyIfUnset: true,
		Dropped: re(`(?i)^(NODE_(OPTIONS|CLI_FLAGS|PATH)|_FORCE_NODE_OPTIONS|ELECTRON_RUN_AS_NODE|` +
			`PYTHON(PATH|STARTUP)|RUBY(OPT|LIB)|PERL5(OPT|LIB|DB)|(DY)?LD_.*|(BASH_)?ENV|` +
			`JAVA_TOOL_OPTIONS|_JAVA_OPTIONS|CLASSPATH|DOTNET_STARTUP_HOOKS|CORECLR_.*)$`),
	}
	user, project := movable("GEMINI_CLI_HOME", "~", ".gemini/settings.json"), paths(".gemini/settings.json")
	system := geminiCLISystem("GEMINI_CLI_SYSTEM_SETTINGS_PATH", "settings.json")
	defaults := geminiCLISystem("GEMINI_CLI_SYSTEM_DEFAULTS_PATH", "system-defaults.json")
	overrides := othersAt(Shadows, nil, system...)
	return &Host{
		ID: "gemini-cli", Name: "Gemini CLI", Evidence: ran("0.72.0"),
		Markers: paths("$GEMINI_CLI_HOME/.gemini", "~/.gemini/settings.json"), Commands: []string{"gemini"},
		User:    Files{Paths: user, Also: append(othersAt(Shadows, nil, project...), overrides...), Trust: trustFolder},
		Project: Files{Paths: project, Also: overrides, Trust: trustFolder},
		Hooks:   geminiCLIHooks(user, project),
		Gates:   []Gate{geminiCLITrust(user), excluded(user, project)},
		AllowList: &AllowList{
			Form: NameList, Managed: slices.Concat(system, defaults),
			Allow: "mcp.allowed", Deny: "mcp.excluded", AlsoAllow: slices.Concat(user, project),
		},
		IgnoresParents: true,
		// It expands a value a second time, and takes the backslash from an escaped "$".
		Cuts:    re(`\$(\{[^{}]+\}|[A-Za-z_])|\\\$`),
		Off:     geminiCLIOff(user),
		Dialect: d,
		Names:   Names{Folded: re(`[^A-Za-z0-9.:-]`)},
		Reload:  restart,
		Quirks:  []string{savesResolved},
	}
}

// geminiCLISystem is an administrator's file, which a variable can move.
func geminiCLISystem(variable, file string) []Path {
	return []Path{
		at("$" + variable),
		at("$SYSTEM/gemini-cli/" + file).on("linux").unless(variable),
		at("$SYSTEM/GeminiCli/" + file).on("darwin").unless(variable),
		at("$SYSTEM/gemini-cli/" + file).on("windows").unless(variable),
	}
}
