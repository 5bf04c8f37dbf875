package hosts

import "github.com/mcpform/mcpform/schema/kinds"

func vsCodeHooks() *Hooks {
	h := commonHooks(vendor("microsoft/vscode-docs, docs/agents/reference/hooks-reference.md"))
	h.User, h.Project = paths("~/.copilot/hooks/mcpform-vscode.json"), paths(".github/hooks/mcpform-vscode.json")
	h.Entry.Grouped, h.Entry.Windows, h.Entry.WindowsKey = false, PowerShell, "windows"
	h.Elicits = true
	h.Payload.StrangerVar, h.Payload.ProjectVar = "COPILOT_CLI", "" // Copilot CLI reads the same folders
	h.alter(kinds.PreToolUse, func(e *HookEvent) { e.NoMatcher = true })
	h.alter(kinds.PostToolUse, func(e *HookEvent) { e.NoMatcher = true })
	h.alter(kinds.UserPromptSubmit, func(e *HookEvent) { e.Context, e.Deny = "", `{"continue":false,"stopReason":TEXT}` })
	h.alter(kinds.Stop, func(e *HookEvent) { e.Deny = specific("Stop", `"decision":"block","reason":TEXT`) })
	delete(h.Events, kinds.SessionEnd)
	// A tool is named after the first 13 characters of what its server calls
	// itself, with a number where two of those agree.
	h.Tools = ToolNames{Opaque: true}
	h.Builtins = builtins(
		named("run_in_terminal", "send_to_terminal", "create_and_run_task", "run_task"),
		named("read_file", "list_dir", "grep_search", "file_search", "semantic_search"),
		named("create_file", "create_directory", "insert_edit_into_file", "replace_string_in_file",
			"multi_replace_string_in_file", "apply_patch", "edit_notebook_file"),
		named("fetch_webpage"),
	)
	return h
}
