package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/settings"
	"github.com/mcpform/mcpform/reconcile"
	"github.com/mcpform/mcpform/render"
	"github.com/mcpform/mcpform/render/edit"
	"github.com/mcpform/mcpform/schema"
)

// switches is what one file's hosts keep beside their dialect's own keys, by
// which a server or a tool is off.
type switches struct {
	*importer
	file     *reconcile.Live
	settings *settings.Reader
	// inEntry are the lists that an entry may hold, and inFiles those that were found in a file.
	inEntry, inFiles []settings.OffList
	// twins are the entries of further files that replace or complete this file's, by name.
	twins map[string][]twin
}

type twin struct {
	path  string
	value edit.Value
}

func (im *importer) findSwitches(file *reconcile.Live) *switches {
	s := &switches{importer: im, file: file, twins: map[string][]twin{}}
	s.settings = settings.NewReader(file.Machine, im.Manifest.Dir)
	for _, h := range file.Hosts {
		for _, list := range s.settings.OffLists(h, im.Manifest.Scope) {
			if list.Path == "" {
				s.inEntry = append(s.inEntry, list)
			} else {
				s.inFiles = append(s.inFiles, list)
			}
		}
		for _, other := range h.In(im.Manifest.Scope).Also {
			path, ok := file.Machine.Resolve(other.Path, im.Manifest.Dir)
			if !ok || path == file.Path || other.Effect == hosts.Yields || !s.counts(other.Path) {
				continue
			}
			for _, entry := range reconcile.Elsewhere(path, other, file.Section, im.Manifest.Dir) {
				s.twins[entry.Name] = append(s.twins[entry.Name], twin{path, entry.Value})
			}
		}
	}
	return s
}

// counts reports whether a file bears on the scope. One project's has no say over the user's servers.
func (s *switches) counts(p hosts.Path) bool {
	return s.Manifest.Scope == schema.Project || !p.InProject()
}

// applyEntry takes from a candidate's server whatever its entry's own keys switch off.
func (s *switches) applyEntry(c *candidate) {
	for _, list := range s.inEntry {
		if s.file.Section.Role(list.Key) == render.Foreign {
			c.restrict(list.Read(c.entry.Entry, c.Server), fmt.Sprintf("%q in its entry", list.Key[0]))
		}
	}
}

// applySettings takes from it whatever the host's other files and tables switch off.
func (s *switches) applySettings(c *candidate) {
	name := c.entry.Name
	for _, list := range s.inEntry {
		for _, t := range s.twins[name] {
			c.restrict(list.Read(edit.Entry{Name: name, Value: t.value}, c.Server), s.place(list, t.path))
		}
	}
	for _, list := range s.inFiles {
		if r := list.Read(edit.Entry{Name: name}, c.Server); !r.IsZero() {
			c.restrict(r, s.place(list, list.Path))
		}
	}
	for _, h := range s.file.Hosts {
		shut := s.settings.IsShut(h, s.Manifest.Scope, name)
		c.restrict(settings.Restriction{Off: shut}, "the host's own settings")
	}
}

// place names a list in a file.
func (s *switches) place(list settings.OffList, path string) string {
	file := s.shortPath(path, s.file.Machine).String()
	if key := list.CommonKey(); len(key) > 0 {
		return fmt.Sprintf("%q in %s", strings.Join(key, "."), file)
	}
	return file
}

// restrict narrows the candidate's server, and notes the place that first did.
func (c *candidate) restrict(r settings.Restriction, place string) {
	if r.Unclear {
		const unclear = " may switch it or its tools off, in a way that no manifest can say; declare it by hand"
		c.left = cmp.Or(c.left, place+unclear)
	}
	server := &c.Server
	tools, someLeft := r.Narrow(server.Tools)
	switch {
	case !someLeft && server.Enabled:
		server.Enabled, c.switchedBy = false, place
	case someLeft && !sameTools(tools, server.Tools):
		server.Tools, c.switchedBy = tools, cmp.Or(c.switchedBy, place)
	}
}

// differInSwitches reports whether the entries of one name differ in what is switched off.
func differInSwitches(group []*candidate) bool {
	first := group[0].Server
	return slices.ContainsFunc(group, func(c *candidate) bool {
		return c.Server.Enabled != first.Enabled || !sameTools(c.Server.Tools, first.Tools)
	})
}

func sameTools(a, b schema.Tools) bool {
	return slices.Equal(a.Include, b.Include) && slices.Equal(a.Exclude, b.Exclude)
}
