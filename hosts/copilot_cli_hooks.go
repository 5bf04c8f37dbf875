package hosts

import "github.com/mcpform/mcpform/schema/kinds"

func copilotCLIHooks() *Hooks {
	const context = `{"additionalContext":TEXT}`
	decide := func(decision string) Reply {
		return Reply(`{"permissionDecision":"` + decision + `","permissionDecisionReason":TEXT}`)
	}
	h := commonHooks(ran("1.0.102"))
	h.User = paths("$COPILOT_HOME/hooks/mcpform.json", "~/.copilot/hooks/mcpform.json")
	h.Project = paths(".github/hooks/mcpform.json")
	h.Header = []Const{{"version", "1"}}
	h.Entry.Grouped, h.Entry.Timeout = false, "timeoutSec"
	h.Entry.Windows, h.Entry.WindowsKey = PowerShell, "powershell"
	h.Payload.StrangerKeys = []Key{"hook_event_name"} // VS Code reads the same folders
	h.Events = map[kinds.Event]HookEvent{
		kinds.PreToolUse:       {Name: "preToolUse", Allow: decide("allow"), Ask: decide("ask"), Deny: decide("deny")},
		kinds.PostToolUse:      {Name: "postToolUse", Context: context},
		kinds.UserPromptSubmit: {Name: "userPromptSubmitted"},
		kinds.SessionStart:     {Name: "sessionStart", Context: context},
		kinds.SessionEnd:       {Name: "sessionEnd"},
		kinds.Stop:             {Name: "agentStop", Deny: block},
		kinds.PreCompact:       {Name: "preCompact"},
	}
	h.Tools = ToolNames{Joint: "-", Unsafe: re(`[^\w-]`), Fill: "-", Max: 64}
	h.Builtins = builtins(
		named("bash", "powershell", "write_bash", "write_powershell"),
		named("view", "grep", "rg", "glob"),
		named("create", "edit", "str_replace_editor", "apply_patch"),
		named("web_fetch", "web_search"),
	)
	return h
}
