package hosts

import (
	"path"
	"slices"
)

// OffList is a place where a host switches servers or tools off, beside the keys of
// its dialect and its [Gate]s. Import reads it, and mcpform never writes it.
//
// The value there is a list of patterns or of rules, a table by pattern, or one word for
// all of the server. A pattern may hold "*" and "?".
type OffList struct {
	// Files lists each file's candidates, of which the first that applies wins.
	// A "*" in a file's name stands for any. Without Files, Key is in the server's entry.
	Files [][]Path
	// Key may hold [NameMark] and [FolderMark].
	Key []string

	// Server is how a pattern spells the whole server, and Tool how it spells one tool.
	// They hold [NameMark], and Tool ends with [ToolMark] or with that and ")".
	Server, Tool string
	// Regexp starts a pattern that is a regular expression.
	Regexp string

	// Off is the word that means off: the value itself, one in the table, or a rule's action.
	// Action is its key in a rule, or in a table's value that is an object.
	Off    string
	Action Key
	// LastWins is set if a later row of the table can switch on what an earlier one switched off.
	LastWins bool
	// Subject is the key of a rule's pattern. Rules have conditions and priorities,
	// so no manifest says what they do.
	Subject Key

	// Only is set if the list names what is on. An empty one allows all, unless EmptyBars is set.
	Only, EmptyBars bool
}

// What an [OffList] has in the place of a tool's name, and of the server's command or URL.
// In a file's path, SlugMark is the working folder with "-" for all but letters and digits.
const (
	ToolMark    = "$TOOL"
	AddressMark = "$ADDRESS"
	SlugMark    = "$SLUG"
)

// OffLists returns all of the host's further switches.
func (h *Host) OffLists() []OffList { return append(pastedKeys(), ownOffLists(h)...) }

// pastedKeys are the switches that many hosts have in an entry. Entries are copied from
// host to host, and whoever wrote one meant it, so they count on every host.
func pastedKeys() []OffList {
	lists := []OffList{
		{Key: keys("disabled"), Off: "true"},
		{Key: keys("enabled"), Off: "false"},
		{Key: keys("enabled_tools"), Tool: ToolMark, Only: true},
	}
	for _, key := range keys("disabledTools", "disabled_tools", "excludeTools") {
		lists = append(lists, OffList{Key: keys(key), Tool: ToolMark})
	}
	for _, key := range keys("enabledTools", "includeTools") {
		lists = append(lists, OffList{Key: keys(key), Tool: ToolMark, Only: true, EmptyBars: true})
	}
	return lists
}

func ownOffLists(h *Host) []OffList {
	own := [][]Path{h.User.Paths, h.Project.Paths}
	switch h.ID {
	case "amp":
		return ampOffLists(own)
	case "antigravity":
		files := each("~/.gemini/antigravity-cli/settings.json")
		return []OffList{{Files: files, Key: keys("permissions", "deny"), Server: "mcp($NAME)", Tool: "mcp($NAME/$TOOL)"}}
	case "claude-code":
		files := each(".claude/settings.json", ".claude/settings.local.json")
		files = append(files, paths("$CLAUDE_CONFIG_DIR/settings.json", "~/.claude/settings.json"))
		return []OffList{
			denied(files, "permissions", "deny"),
			{Files: files, Key: keys("deniedMcpServers"), Subject: "serverName", Server: NameMark},
		}
	case "command-code":
		return []OffList{denied(each("~/.commandcode/settings.json", ".commandcode/settings.json"), "permissions", "deny")}
	case "cursor":
		return []OffList{
			{Files: each("~/.cursor/cli-config.json", ".cursor/cli.json"), Key: keys("permissions", "deny"), Tool: "Mcp($NAME:$TOOL)"},
			{Files: each("~/.cursor/projects/$SLUG/mcp-disabled.json"), Server: NameMark},
		}
	case "deep-agents":
		return []OffList{{Files: each("~/.deepagents/config.toml"), Key: keys("mcp", "disabled_servers"), Server: NameMark}}
	case "devin":
		return []OffList{denied(each("~/.config/devin/config.json", ".devin/config.json"), "permissions", "deny")}
	case "gemini-cli":
		return geminiCLIOffLists(own)
	case "goose":
		return []OffList{{Files: beside(h.User.Paths, "permission.yaml"), Key: keys("user", "never_allow"), Tool: "$NAME__$TOOL"}}
	case "grok":
		return []OffList{
			{Files: own, Key: keys("disabled_mcp_servers"), Server: NameMark},
			{Files: own, Key: keys("disabled_mcp_tools", NameMark), Tool: ToolMark},
			{Files: own, Key: keys("permission", "deny"), Server: "MCPTool", Tool: "MCPTool($NAME__$TOOL)"},
		}
	case "kilo", "mimo-code", "opencode":
		return openCodeOffLists(h)
	case "kimi-code":
		files := beside(h.User.Paths, "config.toml")
		only, rules := denied(files, "tools", "enabled"), denied(files, "permission", "rules")
		only.Only = true
		rules.Subject, rules.Action, rules.Off = "pattern", "decision", "deny"
		return []OffList{denied(files, "tools", "disabled"), only, rules}
	case "mastra-code":
		return mastraCodeOffLists()
	case "omp":
		return []OffList{{Files: own, Key: keys("disabledServers"), Server: NameMark}}
	case "openclaw":
		return []OffList{{Files: own, Key: keys("tools", "deny"), Server: "bundle-mcp", Tool: "$NAME__$TOOL"}}
	case "pi":
		return []OffList{{Key: keys("exposure"), Off: "hidden"}, {Key: keys("toolExposure"), Tool: ToolMark, Off: "hidden"}}
	case "pool":
		return []OffList{{Key: keys("deny"), Tool: ToolMark}}
	case "qwen-code":
		tools := []OffList{denied(own, "permissions", "deny"), denied(own, "tools", "disabled"), denied(own, "tools", "exclude")}
		return append(serverLists(own), tools...)
	case "reasonix":
		return []OffList{{Key: keys("auto_start"), Off: "false"}}
	case "rovo-dev":
		files := each("~/.rovodev/config.yml", ".rovodev/config.yml")
		return []OffList{{Files: files, Key: keys("mcp", "disabledMcpServers"), Server: NameMark}}
	case "tabnine":
		return serverLists(own)
	case "vibe":
		return []OffList{
			{Files: own, Key: keys("disabled_tools"), Tool: "$NAME_$TOOL", Regexp: "re:"},
			{Files: own, Key: keys("enabled_tools"), Tool: "$NAME_$TOOL", Regexp: "re:", Only: true},
		}
	case "zcode":
		return []OffList{{Key: keys("enable"), Off: "false"}}
	case "zed":
		return []OffList{
			{Files: own, Key: keys("agent", "tool_permissions", "tools"), Tool: "mcp:$NAME:$TOOL", Action: "default", Off: "deny"},
			{Files: own, Key: keys("agent", "profiles", "write", "context_servers", NameMark, "tools"), Tool: ToolMark, Off: "false"},
		}
	}
	return nil
}

func ampOffLists(own [][]Path) []OffList {
	rules := denied(own, "amp.permissions")
	rules.Subject, rules.Action, rules.Off = "tool", "action", "reject"
	lists := []OffList{denied(own, "amp.tools.disable"), rules}
	for _, subject := range []Key{"matches.command", "matches.url"} {
		lists = append(lists, OffList{
			Files: own, Key: keys("amp.mcpPermissions"), Server: AddressMark, Subject: subject, Action: "action", Off: "reject",
		})
	}
	return lists
}

func geminiCLIOffLists(own [][]Path) []OffList {
	const tool = "mcp_$NAME_$TOOL"
	policies := append(beside(own[0], "policies/*.toml"), paths(".gemini/policies/*.toml"))
	return append(serverLists(own),
		OffList{Files: beside(own[0], "mcp-server-enablement.json"), Server: NameMark, Action: "enabled", Off: "false"},
		OffList{Files: own, Key: keys("tools", "exclude"), Tool: tool},
		OffList{Files: policies, Key: keys("rule"), Subject: "mcpName", Server: NameMark, Action: "decision", Off: "deny"},
		OffList{Files: policies, Key: keys("rule"), Subject: "toolName", Tool: tool, Action: "decision", Off: "deny"},
	)
}

func mastraCodeOffLists() []OffList {
	const file = "/mastracode/mcp-state.json"
	state := [][]Path{{
		at("$APP" + file).on("darwin"), at("$APP" + file).on("windows"),
		at("$XDG_DATA_HOME" + file), at("~/.local/share" + file),
	}}
	return []OffList{
		{Files: state, Key: keys("global", "allDisabled"), Off: "true"},
		{Files: state, Key: keys("global", "disabledServers"), Server: NameMark},
		{Files: state, Key: keys("projects", FolderMark, "serverOverrides"), Server: NameMark, Off: "disabled"},
	}
}

func openCodeOffLists(h *Host) []OffList {
	files := [][]Path{h.User.Paths, h.Project.Paths}
	for _, other := range slices.Concat(h.User.Also, h.Project.Also) {
		if other.Root == nil {
			files = append(files, []Path{other.Path})
		}
	}
	return []OffList{
		{Files: files, Key: keys("tools"), Tool: "$NAME_$TOOL", Off: "false", LastWins: true},
		{Files: files, Key: keys("permission"), Tool: "$NAME_$TOOL", Action: "*", Off: "deny", LastWins: true},
	}
}

// denied is a list in Claude Code's spelling, which many hosts have taken over.
func denied(files [][]Path, key ...string) OffList {
	return OffList{Files: files, Key: key, Server: "mcp__$NAME", Tool: "mcp__$NAME__$TOOL"}
}

// serverLists are those of Gemini CLI and its forks.
func serverLists(files [][]Path) []OffList {
	return []OffList{
		{Files: files, Key: keys("mcp", "excluded"), Server: NameMark},
		{Files: files, Key: keys("mcp", "allowed"), Server: NameMark, Only: true},
	}
}

func keys(list ...string) []string { return list }

// each lists files that all count.
func each(templates ...string) [][]Path {
	return slices.Collect(slices.Chunk(paths(templates...), 1))
}

// beside is the file of that name in the folder of another.
func beside(candidates []Path, name string) [][]Path {
	moved := slices.Clone(candidates)
	for i := range moved {
		moved[i].Template = path.Dir(moved[i].Template) + "/" + name
	}
	return [][]Path{moved}
}
