package render

import (
	"fmt"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/schema"
)

// lacks returns what the host is missing for a hook at an event that it has.
func (w *hookWriter) lacks(event *hosts.HookEvent, h *schema.Hook) string {
	d := w.host.Hooks
	switch {
	case h.Builtin != "" && d.Builtins[h.Builtin] == nil:
		return fmt.Sprintf("the host runs hooks for no tool of the kind %q", h.Builtin)
	case h.Matcher != "" && d.Tools.Opaque:
		return "the host does not tell a hook whose tool is called"
	case h.Matcher != "" && !cmdline.Identifies(d, w.connector):
		return "the host respells this id in the names of tools (a short, plain one would do)"
	case h.Context != "" && event.Context == "":
		return "the host takes no context at this event"
	case h.Decision == schema.Allow && event.Allow == "":
		return "the host lets no hook approve a call"
	case h.Decision == schema.Allow && !cmdline.Certain(d, w.connector):
		return fmt.Sprintf("with %q in the id, the host's names would let another server's tools be allowed too",
			d.Tools.Joint)
	case h.GuardsServer() && h.Decision == schema.Ask && event.Ask == "":
		return "the host lets no hook ask the user"
	case h.GuardsServer() && len(h.Command) > 0 && d.Evidence.Level != hosts.Ran:
		return "the host is not known to start its hooks and servers from one process, so the command might run twice"
	}
	return ""
}

// noteLosses tells what becomes less of a hook that the host does get.
func (w *hookWriter) noteLosses(event *hosts.HookEvent, h *schema.Hook) {
	if h.Decision == schema.Ask && event.Ask == "" {
		w.note(h.Event, Downgraded, "the host lets no hook ask the user, so the call is denied")
	}
	if event.Limit > 0 && h.Timeout > event.Limit {
		w.note(h.Event, Downgraded, fmt.Sprintf("the host ends such a hook after %v", event.Limit))
	}
	// These are the answers that a command might give and the host would not take.
	unheard := func(lacking bool, outcome string) {
		if lacking && len(h.Command) > 0 {
			w.note(h.Event, Downgraded, "on this host, a command's "+outcome)
		}
	}
	unheard(h.Guards() && event.Ask == "", `"ask" denies the call`)
	unheard(h.Event == schema.UserPromptSubmit && event.Deny == "", `"deny" has no effect`)
	unheard(h.Event.TakesContext() && event.Context == "", "context has no effect")

	d := w.host.Hooks
	switch {
	case d.Trust != nil && h.Guards():
		w.noteUnarmed(h.Event, "the host skips a new or changed guard on its own tools until it is trusted", d.Trust.Step)
	case d.Trust != nil:
		w.note(h.Event, Info, "the host skips a new or changed hook until you "+d.Trust.Step)
	}
	if d.RootOnly && w.manifest.Scope == schema.Project && h.Guards() {
		w.noteUnarmed(h.Event, "the host's own tools go unguarded when it starts below the project's root",
			"to guard them everywhere, declare the guard in user scope")
	}
}

// doWithout notes what is lost with a hook that the host does not get. The
// launcher has the guards on the connector's own tools.
func (w *hookWriter) doWithout(h *schema.Hook, why, fix string) {
	elicits := w.host.Hooks != nil && w.host.Hooks.Elicits
	switch {
	case !h.Guards():
		w.notes.add(hookNote(h.Event, Skipped, why).WithFix(fix))
	case h.Builtin != "":
		w.notes.add(hookNote(h.Event, Skipped, why+", so its own tools go unguarded").WithFix(fix))
	case h.Decision == schema.Ask && !elicits:
		w.note(h.Event, Downgraded,
			"the host is not known to show the launcher's question, and if it cannot, the call is refused")
	}
}

func (w *hookWriter) note(event schema.Event, level Level, reason string) {
	w.notes.add(hookNote(event, level, reason))
}

func (w *hookWriter) noteUnarmed(event schema.Event, reason, fix string) {
	n := hookNote(event, Downgraded, reason).WithFix(fix)
	n.UntilArmed = true
	w.notes.add(n)
}
