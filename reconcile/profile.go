package reconcile

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/ledger"
	"github.com/mcpform/mcpform/render"
	"github.com/mcpform/mcpform/schema"
)

// inOtherProfile reports whether the manifest still wants a claim's entry on its
// host, which reads the claim's file only under another environment.
func (p *planner) inOtherProfile(c ledger.Claim, outputs []*output, skipped map[*hosts.Host]string) bool {
	if p.ws.scope != schema.User || c.FromPaths || p.fromPaths(c.Hosts) {
		return false
	}
	reads := func(h *hosts.Host) bool { return c.IsFor(h.ID) }
	if connector, ok := p.connectors()[c.Connector]; ok {
		for h := range skipped {
			if server, meant := connector.On(h.ID); reads(h) && meant && server.Enabled {
				return true
			}
		}
	}
	return slices.ContainsFunc(outputs, func(now *output) bool {
		i := slices.IndexFunc(now.readers, reads)
		return i >= 0 && render.InOverlay(now.ID) == render.InOverlay(c.Section) &&
			p.wanted[now.key(c.Name)] && !movedOn(now.readers[i], c, now.name)
	})
}

// movedOn reports whether a host has left a claim's file for one beside it. Where
// a variable gives the whole name, two files in one folder are two profiles.
func movedOn(h *hosts.Host, c ledger.Claim, to string) bool {
	usual := func(file string) bool {
		sameName := func(p hosts.Path) bool { return path.Base(p.Template) == filepath.Base(file) }
		return slices.ContainsFunc(h.User.Paths, sameName)
	}
	return filepath.Dir(c.File) == filepath.Dir(to) && (c.Section != render.Servers || usual(c.File) && usual(to))
}

// fromPaths reports whether a user's manifest names the file of any of the comma-separated hosts.
func (p *planner) fromPaths(hostIDs string) bool {
	hasPath := func(id string) bool { _, ok := p.manifest.Paths[id]; return ok }
	return p.ws.scope == schema.User && len(p.manifest.Paths) > 0 && anyHost(hostIDs, hasPath)
}
