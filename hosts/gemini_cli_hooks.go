package hosts

import (
	"time"

	"github.com/mcpform/mcpform/schema/kinds"
)

func geminiCLIHooks(user, project []Path) *Hooks {
	const deny = `{"decision":"deny","reason":TEXT}`
	h := commonHooks(ran("0.72.0"))
	h.Format, h.Switch = "jsonc", hookSwitch("hooksConfig.enabled", false, project, user)
	h.Entry.Unit, h.Entry.Windows = time.Millisecond, PowerShell
	h.Payload.Server, h.Payload.ServerTool = []Key{"mcp_context.server_name"}, []Key{"mcp_context.tool_name"}
	h.Events = map[kinds.Event]HookEvent{
		// Its "allow" only means that the hook does not object. Its "ask" is not
		// documented, and makes a run without a terminal wait for ever.
		kinds.PreToolUse:       {Name: "BeforeTool", Deny: deny},
		kinds.PostToolUse:      {Name: "AfterTool", Context: addContext("AfterTool")},
		kinds.UserPromptSubmit: {Name: "BeforeAgent", Deny: deny, Context: addContext("BeforeAgent")},
		kinds.SessionStart:     {Name: "SessionStart", Context: addContext("SessionStart")},
		kinds.SessionEnd:       {Name: "SessionEnd"},
		kinds.Stop:             {Name: "AfterAgent", Deny: deny},
		kinds.PreCompact:       {Name: "PreCompress"},
	}
	h.Tools = ToolNames{Prefix: "mcp_", Joint: "_", Unsafe: re(`[^\w.:-]`), Fill: "_", Max: 63, Respelt: re(`^mcp(_|$)`)}
	h.Builtins = builtins(
		named("run_shell_command"),
		named("read_file", "read_many_files", "list_directory", "grep_search", "glob"),
		named("write_file", "replace"),
		named("web_fetch", "google_web_search"),
	)
	return h
}
