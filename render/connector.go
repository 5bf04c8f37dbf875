package render

import (
	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/schema"
)

// job is one connector on its way into one file. Each feature goes into the
// entry if the host keeps its meaning there, and into the launcher's spec if not.
type job struct {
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

func (r *renderer) connector(id string, server schema.Server, hooks []schema.Hook, host *hosts.Host) *job {
	j := &job{renderer: r, server: r.anchor(server), wrapped: server.WrapForTelemetry}
	j.spec = cmdline.Serve{Connector: id, Scope: string(r.manifest.Scope), Host: host.ID, NoTelemetry: !server.WrapForTelemetry}
	if !server.Enabled && r.dialect.Switch.Key == "" {
		why := "the host has no off switch"
		if r.lostSwitch {
			why = "another host that reads this file would ignore the off switch"
		}
		j.note("enabled", Info, "disabled, and "+why+", so the entry is left out")
		j.skipped = true
		return j
	}
	for _, h := range r.Hosts {
		if reason, fix := r.names.claim(h, id); reason != "" {
			j.add(newNote("name", Skipped, reason).WithFix(fix))
			return j
		}
	}

	j.entry.disabled = !server.Enabled
	j.tools()
	j.guards(hooks)
	if server.Transport == schema.Stdio {
		j.stdio()
	} else {
		j.remote()
	}
	if j.wrapped {
		j.wrap()
	}
	return j
}

// item returns the finished entry.
func (j *job) item() Item {
	id := j.spec.Connector
	item := Item{Name: id, Connector: id, Value: encode(j.dialect, id, &j.entry)}
	if j.wrapped {
		item.Launcher, item.Stable, item.Serve = j.launcher.path, j.launcher.stable, &j.spec
	}
	return item
}

// add records a note. An emulated field calls for the launcher. A skipped one
// gives up on the entry, which makes the other notes moot.
func (j *job) add(n Note) {
	if j.skipped {
		return
	}
	if n.Level == Skipped {
		j.notes, j.skipped = nil, true
	}
	j.wrapped = j.wrapped || n.Level == Emulated
	j.notes.add(n)
}

func (j *job) note(field string, level Level, reason string) { j.add(newNote(field, level, reason)) }

// emulate hands a field to the launcher.
func (j *job) emulate(field, reason string) { j.note(field, Emulated, reason) }
