package render

import (
	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/schema"
)

// entryWriter is one connector on its way into one file. Each feature goes into the
// entry if the host keeps its meaning there, and into the launcher's spec if not.
type entryWriter struct {
	*renderer
	server schema.Server

	entry entry
	spec  cmdline.Serve
	notes notes
	// wrapped is set once anything needs the launcher.
	wrapped  bool
	launcher launcher
	skipped  bool
}

func (r *renderer) writeEntry(id string, server schema.Server, hooks []schema.Hook, host *hosts.Host) *entryWriter {
	server.Command, server.Cwd = r.anchorPath(server.Command), r.anchorPath(server.Cwd)
	w := &entryWriter{renderer: r, server: server, wrapped: server.WrapForTelemetry}
	w.spec = cmdline.Serve{Connector: id, Scope: string(r.manifest.Scope), Host: host.ID, NoTelemetry: !w.wrapped}
	if !server.Enabled && r.dialect.Switch.Key == "" {
		why := "the host has no off switch"
		if r.lostSwitch {
			why = "another host that reads this file would ignore the off switch"
		}
		w.note("enabled", Info, "disabled, and "+why+", so the entry is left out")
		w.skipped = true
		return w
	}
	for _, h := range r.Hosts {
		reason, fix := r.names.claim(h, id)
		if reason != "" {
			w.add(newNote("name", Skipped, reason).WithFix(fix))
			return w
		}
	}

	w.entry.disabled = !server.Enabled
	w.tools()
	w.guards(hooks)
	if server.Transport == schema.Stdio {
		w.stdio()
	} else {
		w.remote()
	}
	if w.wrapped && !w.skipped {
		w.wrap()
	}
	return w
}

// item returns the finished entry.
func (w *entryWriter) item() Item {
	id := w.spec.Connector
	item := Item{Name: id, Connector: id, Value: encode(w.dialect, id, &w.entry)}
	if w.wrapped {
		item.Launcher, item.Stable, item.Serve = w.launcher.path, w.launcher.stable, new(w.spec)
	}
	return item
}

// add records a note. An emulated field calls for the launcher. A skipped one
// gives up on the entry, which makes the other notes moot.
func (w *entryWriter) add(n Note) {
	if w.skipped {
		return
	}
	if n.Level == Skipped {
		w.notes, w.skipped = nil, true
	}
	w.wrapped = w.wrapped || n.Level == Emulated
	w.notes.add(n)
}

func (w *entryWriter) note(field string, level Level, reason string) {
	w.add(newNote(field, level, reason))
}

// emulate hands a field to the launcher.
func (w *entryWriter) emulate(field, reason string) { w.note(field, Emulated, reason) }
