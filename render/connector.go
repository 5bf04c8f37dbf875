package render

import (
	"slices"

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
	notes []Note
	// wrapped is set once anything needs the launcher, and stable if the entry
	// then calls the stable binary.
	wrapped, stable bool
	skipped         bool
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
		if reason := r.names.claim(h, id); reason != "" {
			j.skip("name", reason)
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

func (j *job) note(field string, level Level, reason string) {
	if n := (Note{Field: field, Level: level, Reason: reason}); !j.skipped && !slices.Contains(j.notes, n) {
		j.notes = append(j.notes, n)
	}
}

// emulate hands a field to the launcher.
func (j *job) emulate(field, reason string) {
	j.wrapped = true
	j.note(field, Emulated, reason)
}

// skip gives up on the entry, which makes the other notes moot.
func (j *job) skip(field, reason string) {
	if !j.skipped {
		j.notes, j.skipped = []Note{{Field: field, Level: Skipped, Reason: reason}}, true
	}
}
