package render

import (
	"strings"
	"time"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/render/edit"
)

// hooksKey holds the events in a file, and the commands in a group.
const hooksKey = "hooks"

// hookMargin is how much longer the host waits than the hook does. A host lets
// a call through when its own time is up, so the hook's must be up first.
const hookMargin = 10 * time.Second

// hookEntry returns a hook as an element of its event's list, and false if its
// command line cannot be spelled.
func (r *renderer) hookEntry(d *hosts.Hooks, event *hosts.HookEvent, spec *cmdline.Hook, program string) (edit.Value, bool) {
	form := &d.Entry
	entry, handler := newFieldWriter(), newFieldWriter()
	if !form.Untyped {
		handler.text("type", "command")
	}

	shell := r.hookShell(form)
	if !r.Portable && r.Machine.OS == "windows" {
		program = strings.ReplaceAll(program, `\`, "/") // which needs no quotes in any shell
	}
	// Where the host blocks on failure by itself, any shell will do.
	line, ok := spec.Line(program, shell, form.FailClosed == "" || shell != hosts.POSIXOrPowerShell)
	handler.text("command", line)
	if r.Portable && form.WindowsKey != "" {
		line, _ := spec.Line(program, form.Windows, true)
		handler.text(form.WindowsKey, line)
	}

	limit := (spec.Limit() + hookMargin + time.Second - 1).Truncate(time.Second)
	if event.Limit > 0 {
		limit = min(limit, event.Limit)
	}
	handler.set(form.Timeout, edit.Num(float64(limit/form.Unit)))
	if form.FailClosed != "" && spec.Guards() {
		handler.set(form.FailClosed, edit.Boolean(true))
	}

	if spec.Event.HasTool() && !event.NoMatcher {
		entry.set("matcher", edit.Str(spec.Pattern(d)))
	}
	if form.Grouped {
		entry.set(hooksKey, edit.Value{Kind: edit.List, Items: []edit.Value{handler.value}})
		return entry.value, ok
	}
	return edit.Value{Kind: edit.Object, Fields: append(entry.value.Fields, handler.value.Fields...)}, ok
}

// hookShell returns what may read an entry's "command".
func (r *renderer) hookShell(form *hosts.HookEntry) hosts.Shell {
	switch {
	case r.Portable && form.WindowsKey != "", !r.Portable && r.Machine.OS != "windows":
		return hosts.POSIX
	case r.Portable && form.Windows == hosts.PowerShell:
		return hosts.POSIXOrPowerShell
	}
	return form.Windows
}
