package hosts

import (
	"strconv"
	"time"

	"github.com/mcpform/mcpform/schema/kinds"
)

// commonHooks is the dialect that Claude Code began and most hosts took up.
func commonHooks(evidence Evidence) *Hooks {
	h := &Hooks{
		Evidence: evidence,
		Format:   "json",
		Entry:    HookEntry{Grouped: true, Timeout: "timeout", Unit: time.Second},
		// Both spellings, since a guard must also understand a host that reads
		// another's file.
		Payload: Payload{
			Session: []Key{"session_id", "sessionId"}, Cwd: []Key{"cwd"}, Prompt: []Key{"prompt"},
			Tool: []Key{"tool_name", "toolName"}, Input: []Key{"tool_input", "toolArgs"},
			Output: []Key{"tool_response", "toolResult"}, Again: []Key{"stop_hook_active"},
			ProjectVar: "CLAUDE_PROJECT_DIR",
		},
		Events: map[kinds.Event]HookEvent{},
		Tools:  ToolNames{Prefix: "mcp__", Joint: "__", Unsafe: re(`[^A-Za-z0-9_-]`), Fill: "_"},
	}
	for _, event := range kinds.Events() {
		e := HookEvent{Name: string(event)}
		if event.TakesContext() {
			e.Context = addContext(e.Name)
		}
		if event == kinds.UserPromptSubmit || event == kinds.Stop {
			e.Deny = block
		}
		if event == kinds.PreToolUse {
			e.Allow, e.Ask, e.Deny = permission(kinds.Allow), permission(kinds.Ask), permission(kinds.Deny)
		}
		h.Events[event] = e
	}
	return h
}

const block Reply = `{"decision":"block","reason":TEXT}`

func specific(event, fields string) Reply {
	return Reply(`{"hookSpecificOutput":{"hookEventName":"` + event + `",` + fields + `}}`)
}

func addContext(event string) Reply { return specific(event, `"additionalContext":TEXT`) }

func permission(decision kinds.Decision) Reply {
	return specific("PreToolUse", `"permissionDecision":"`+string(decision)+`","permissionDecisionReason":TEXT`)
}

// alter changes one of the events.
func (h *Hooks) alter(event kinds.Event, change func(*HookEvent)) {
	e := h.Events[event]
	change(&e)
	h.Events[event] = e
}

// builtins lists a host's own tools by kind.
func builtins(shell, read, write, web []string) map[kinds.Builtin][]string {
	return map[kinds.Builtin][]string{kinds.Shell: shell, kinds.Read: read, kinds.Write: write, kinds.Web: web}
}

func named(tools ...string) []string { return tools }

// hookSwitch is one setting in each of the files, from the one that counts most.
func hookSwitch(key Key, off bool, files ...[]Path) []Setting {
	list := make([]Setting, len(files))
	for i, file := range files {
		list[i] = Setting{In: file, Key: key.Path(), Holds: strconv.FormatBool(off), Unless: strconv.FormatBool(!off)}
	}
	return list
}
