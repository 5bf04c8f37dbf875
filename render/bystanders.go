package render

import (
	"cmp"
	"slices"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/schema"
)

// distrustRestrictions takes the off switch and the filter out of the dialect if
// a further reader of the file spells them otherwise, since it would start the server whole.
func (r *renderer) distrustRestrictions() {
	d := r.dialect
	if d.Switch.Key == "" && d.Tools == (hosts.Tools{}) {
		return
	}
	ownSwitch, ownTools := d.Switch, d.Tools
	for _, h := range r.bystanders() {
		agree(&d.Switch, h.Dialect.Switch)
		agree(&d.Tools, h.Dialect.Tools)
	}
	r.lostSwitch, r.lostFilter = d.Switch != ownSwitch, d.Tools != ownTools
}

// bystanders lists the hosts that read the file though it is not written for them.
// Those that the manifest is for count. In a project's file that several hosts
// have for their own, all count: anyone may open the project with any of them.
func (r *renderer) bystanders() []*hosts.Host {
	m, machine, project := r.manifest, r.Machine, cmp.Or(r.manifest.Dir, ".")
	if machine.Getenv == nil {
		machine = hosts.Bare(machine.OS, machine.Home)
	}
	file, _ := machine.File(r.Hosts[0].In(m.Scope), project)
	if given, ok := m.Paths[r.Hosts[0].ID]; ok {
		file, _ = Anchor(given, machine, project).Literal()
	}

	// Any of a host's candidates may come to be its file, whichever exist today.
	isFile := func(p hosts.Path) bool {
		p.When = ""
		path, ok := machine.Resolve(p, project)
		return ok && path == file
	}

	owners := 0
	for _, h := range hosts.All() {
		if m.Scope == schema.Project && slices.ContainsFunc(h.Project.Paths, isFile) {
			owners++
		}
	}
	var found []*hosts.Host
	for _, h := range hosts.All() {
		counts := owners > 1 || slices.Contains(m.Hosts, h.ID) || m.Paths[h.ID] != nil
		mayCount := (counts || m.Hosts == nil) && !slices.Contains(r.Hosts, h)
		// Detection looks at the disk, so it comes last.
		if mayCount && slices.ContainsFunc(pathsWith(h, r.dialect.Root), isFile) && (counts || machine.Detects(h)) {
			found = append(found, h)
		}
	}
	return found
}

// pathsWith lists the files of both scopes in which a host looks for servers under that key.
func pathsWith(h *hosts.Host, root []string) []hosts.Path {
	var paths []hosts.Path
	isUsual := slices.Equal(h.Dialect.Root, root)
	if isUsual {
		paths = slices.Concat(h.User.Paths, h.Project.Paths)
	}
	for _, other := range slices.Concat(h.User.Also, h.Project.Also) {
		if other.Root == nil && isUsual || slices.Equal(other.Root, root) {
			paths = append(paths, other.Path)
		}
	}
	return paths
}
