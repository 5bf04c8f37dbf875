package render

import (
	"slices"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/schema"
)

// hookWriter is one connector's hooks on their way to one host.
type hookWriter struct {
	*renderer
	host      *hosts.Host
	connector string
	// lists holds the host's hooks so far, by section, in the order of their first use.
	lists []*Result
	// placed counts the connector's own in each section.
	placed map[string]int
	notes  notes
}

// addHooks adds a connector's hooks on one host, and the notes that are not among those of its server.
func (r *renderer) addHooks(result *Result, c *schema.Connector, host *hosts.Host, said []Note) {
	w := &hookWriter{renderer: r, host: host, connector: c.ID, lists: result.Hooks[host.ID], placed: map[string]int{}}
	for _, h := range c.Hooks {
		why, fix := w.place(h)
		if why != "" {
			w.doWithout(&h, why, fix)
		}
	}
	if len(w.lists) > 0 {
		result.Hooks[host.ID] = w.lists
	}
	result.note(c.ID, host, slices.DeleteFunc(w.notes, func(n Note) bool { return slices.Contains(said, n) })...)
}

// place adds the entry of a hook, or returns why the host cannot have it and the way out.
func (w *hookWriter) place(h schema.Hook) (why, fix string) {
	d := w.host.Hooks
	file, located := w.HookFiles[w.host.ID]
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
	if why := w.lacks(&event, &h); why != "" {
		return why, ""
	}

	// A shell reads these lines, not the host, so none of the host's references work.
	shell := *w.renderer
	shell.Portable = file.Portable
	shell.dialect = &hosts.Dialect{Vars: hosts.Vars{Rewrites: w.host.Dialect.Vars.Rewrites}}
	launcher := shell.findLauncher()
	if launcher.note.Level == Skipped {
		return launcher.note.Problem(), launcher.note.Fix
	}
	id := hooksKey + "." + event.Name
	spec := &cmdline.Hook{Connector: w.connector, Index: w.placed[id] + 1, Scope: w.manifest.Scope, Host: w.host.ID, Hook: h}
	if len(h.Command) > 0 {
		spec.LauncherAsks = h.GuardsServer() && event.Ask == ""
		spec.Dir = shell.anchorPath(manifestDir)
		spec.Command = shell.anchorCommand(h.Command)
	}
	value, ok := shell.hookEntry(d, &event, spec, launcher.command)
	if !ok {
		return "the host's shells cannot all be given the launcher's path", `set "launcher" to one without spaces or quotes`
	}

	item := Item{Name: spec.Name(), Connector: w.connector, Value: value, Launcher: launcher.path, Stable: launcher.stable}
	list := w.list(id)
	list.Items = append(list.Items, item)
	w.placed[id]++
	w.notes.add(launcher.note)
	if !h.GuardsServer() {
		w.noteLosses(&event, &h)
	}
	return "", ""
}

// list returns the host's list of that id, which it adds if need be.
func (w *hookWriter) list(id string) *Result {
	for _, list := range w.lists {
		if list.Section.ID == id {
			return list
		}
	}
	list := &Result{Section: hookSection(id, w.host.Hooks)}
	w.lists = append(w.lists, list)
	return list
}
