package render

import (
	"fmt"
	"slices"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/schema"
	"github.com/mcpform/mcpform/schema/ref"
)

// hookJob is one connector's hooks on their way to one host.
type hookJob struct {
	host      *hosts.Host
	connector string
	// lists holds the items by section, in the order of their first use.
	lists []*Result
	notes notes
}

// placeHooks works out a connector's hooks on each host that it is for.
func (r *renderer) placeHooks(c *schema.Connector, users []*hosts.Host) []*hookJob {
	if len(c.Hooks) == 0 {
		return nil
	}
	var jobs []*hookJob
	for _, host := range users {
		j := &hookJob{host: host, connector: c.ID}
		for _, h := range c.Hooks {
			why, fix := j.place(r, h)
			if why != "" {
				j.doWithout(&h, why, fix)
			}
		}
		jobs = append(jobs, j)
	}
	return jobs
}

// addHooks takes the jobs' items, and the notes that the server's do not repeat.
func (r *Result) addHooks(connector string, jobs []*hookJob, said []Note) {
	for _, j := range jobs {
		r.note(connector, []*hosts.Host{j.host}, slices.DeleteFunc(j.notes, func(n Note) bool { return slices.Contains(said, n) }))
		for _, list := range j.lists {
			lists := r.Hooks[j.host.ID]
			if i := indexOfList(lists, list.Section.ID); i >= 0 {
				lists[i].Items = append(lists[i].Items, list.Items...)
				continue
			}
			if r.Hooks == nil {
				r.Hooks = map[string][]*Result{}
			}
			r.Hooks[j.host.ID] = append(lists, list)
		}
	}
}

func indexOfList(lists []*Result, id string) int {
	return slices.IndexFunc(lists, func(list *Result) bool { return list.Section.ID == id })
}

// place adds the entry of a hook, or returns why the host cannot have it.
func (j *hookJob) place(r *renderer, h schema.Hook) (why, fix string) {
	d := j.host.Hooks
	file, located := r.HookFiles[j.host.ID]
	switch {
	case d == nil:
		return "mcpform knows of no hooks on this host", ""
	case !located:
		return `the host's file for hooks is unknown once "paths" moves that of its servers`, ""
	}
	event, ok := d.Event(h.Event, h.Builtin)
	if !ok {
		return "the host has no such event", ""
	}
	if why := j.lacks(&event, &h); why != "" {
		return why, ""
	}

	// A shell reads these lines, not the host, so none of the host's references work.
	paths := *r
	paths.Portable, paths.dialect = file.Portable, &hosts.Dialect{Vars: hosts.Vars{Rewrites: j.host.Dialect.Vars.Rewrites}}
	launcher := paths.findLauncher()
	if launcher.note.Level == Skipped {
		return launcher.note.Problem(), launcher.note.Fix
	}
	id := hooksKey + "." + event.Name
	spec := &cmdline.Hook{Connector: j.connector, Index: 1, Scope: r.manifest.Scope, Host: j.host.ID, Hook: h}
	at := indexOfList(j.lists, id)
	if at >= 0 {
		spec.Index += len(j.lists[at].Items)
	}
	if len(h.Command) > 0 {
		spec.LauncherAsks = h.GuardsServer() && event.Ask == ""
		spec.Dir = paths.anchorPath(ref.Text{{Kind: ref.Root}})
		spec.Command = paths.anchorCommand(h.Command)
	}
	value, ok := paths.hookEntry(d, &event, spec, launcher.command)
	if !ok {
		return "the host's shells cannot all be given the launcher's path", `set "launcher" to one without spaces or quotes`
	}
	if at < 0 {
		section, _ := hookSection(id, d)
		at, j.lists = len(j.lists), append(j.lists, &Result{Section: section})
	}
	j.lists[at].Items = append(j.lists[at].Items, Item{
		Name: spec.Name(), Connector: j.connector, Value: value, Launcher: launcher.path, Stable: launcher.stable,
	})
	j.notes.add(launcher.note)
	if !h.GuardsServer() {
		j.noteLosses(r.manifest.Scope, &event, &h)
	}
	return "", ""
}

// lacks returns what the host is missing for a hook at an event that it has.
func (j *hookJob) lacks(event *hosts.HookEvent, h *schema.Hook) string {
	d := j.host.Hooks
	switch {
	case h.Builtin != "" && d.Builtins[h.Builtin] == nil:
		return fmt.Sprintf("the host runs hooks for no tool of the kind %q", h.Builtin)
	case h.Matcher != "" && d.Tools.Opaque:
		return "the host does not tell a hook whose tool is called"
	case h.Matcher != "" && !cmdline.Identifies(d, j.connector):
		return "the host respells this id in the names of tools (a short, plain one would do)"
	case h.Context != "" && event.Context == "":
		return "the host takes no context at this event"
	case h.Decision == schema.Allow && event.Allow == "":
		return "the host lets no hook approve a call"
	case h.Decision == schema.Allow && !cmdline.Certain(d, j.connector):
		return fmt.Sprintf("with %q in the id, the host's names would let another server's tools be allowed too", d.Tools.Joint)
	case h.GuardsServer() && h.Decision == schema.Ask && event.Ask == "":
		return "the host lets no hook ask the user"
	case h.GuardsServer() && len(h.Command) > 0 && d.Evidence.Level != hosts.Ran:
		return "the host is not known to start its hooks and servers from one process, so the command might run twice"
	}
	return ""
}

// noteLosses tells what becomes less of a hook that the host does get.
func (j *hookJob) noteLosses(scope schema.Scope, event *hosts.HookEvent, h *schema.Hook) {
	if h.Decision == schema.Ask && event.Ask == "" {
		j.note(h.Event, Downgraded, "the host lets no hook ask the user, so the call is denied")
	}
	if event.Limit > 0 && h.Timeout > event.Limit {
		j.note(h.Event, Downgraded, fmt.Sprintf("the host ends such a hook after %v", event.Limit))
	}
	if len(h.Command) > 0 {
		j.noteUnheard(event, h)
	}
	d := j.host.Hooks
	switch {
	case d.Trust != nil && h.Guards():
		j.noteUnarmed(h.Event, "the host skips a new or changed guard on its own tools until it is trusted", d.Trust.Step)
	case d.Trust != nil:
		j.note(h.Event, Info, "the host skips a new or changed hook until you "+d.Trust.Step)
	}
	if d.RootOnly && scope == schema.Project && h.Guards() {
		j.noteUnarmed(h.Event, "the host's own tools go unguarded when it starts below the project's root",
			"to guard them everywhere, declare the guard in user scope")
	}
}

// noteUnheard names the answers that a command might give and the host would not take.
func (j *hookJob) noteUnheard(event *hosts.HookEvent, h *schema.Hook) {
	unheard := func(lacking bool, outcome string) {
		if lacking {
			j.note(h.Event, Downgraded, "on this host, a command's "+outcome)
		}
	}
	unheard(h.Guards() && event.Ask == "", `"ask" denies the call`)
	unheard(h.Event == schema.UserPromptSubmit && event.Deny == "", `"deny" has no effect`)
	unheard(h.Event.TakesContext() && event.Context == "", "context has no effect")
}

// doWithout notes what is lost with a hook that the host does not get. The
// launcher has the guards on the connector's own tools.
func (j *hookJob) doWithout(h *schema.Hook, why, fix string) {
	elicits := j.host.Hooks != nil && j.host.Hooks.Elicits
	switch {
	case !h.Guards():
		j.notes.add(hookNote(h.Event, Skipped, why).WithFix(fix))
	case h.Builtin != "":
		j.notes.add(hookNote(h.Event, Skipped, why+", so its own tools go unguarded").WithFix(fix))
	case h.Decision == schema.Ask && !elicits:
		j.note(h.Event, Downgraded, "the host is not known to show the launcher's question, and if it cannot, the call is refused")
	}
}

func (j *hookJob) note(event schema.Event, level Level, reason string) {
	j.notes.add(hookNote(event, level, reason))
}

func (j *hookJob) noteUnarmed(event schema.Event, reason, fix string) {
	n := hookNote(event, Downgraded, reason).WithFix(fix)
	n.UntilArmed = true
	j.notes.add(n)
}
