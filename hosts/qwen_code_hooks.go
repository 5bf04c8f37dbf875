package hosts

import (
	"time"

	"github.com/mcpform/mcpform/schema/kinds"
)

func qwenCodeHooks(user, project []Path) *Hooks {
	h := commonHooks(ran("0.24.4"))
	h.Format, h.Switch = "jsonc", hookSwitch("disableAllHooks", true, project, user)
	// It reads 1000 and more as milliseconds, as its older releases read all.
	h.Entry.Unit, h.Entry.Windows = time.Millisecond, POSIXOrCmd
	// It runs the hook once the call has been approved.
	h.alter(kinds.PreToolUse, func(e *HookEvent) { e.Allow = "" })
	h.Tools.Max, h.Tools.Mark = 63, re(`_[01][0-9a-z]{6}$`)
	h.Builtins = builtins(
		named("run_shell_command", "monitor"),
		named("read_file", "list_directory", "grep_search", "glob"),
		named("write_file", "edit", "notebook_edit"),
		named("web_fetch", "web_search"),
	)
	return h
}
