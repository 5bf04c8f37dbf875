package importer

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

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
	inEntry []hosts.OffList
	inFiles []foundList
	// twins are the entries of further files that replace or complete this file's, by name.
	twins map[string][]twin
}

type foundList struct {
	hosts.OffList
	path string
	// root is the whole of the file.
	root edit.Value
}

type twin struct {
	path  string
	value edit.Value
}

func (im *importer) findSwitches(file *reconcile.Live) *switches {
	s := &switches{importer: im, file: file, twins: map[string][]twin{}}
	s.settings = settings.NewReader(file.Machine, im.Manifest.Dir)
	roots := map[string]edit.Value{}
	for _, h := range file.Hosts {
		for _, list := range h.OffLists() {
			if list.Files == nil {
				s.inEntry = append(s.inEntry, list)
			}
			for _, path := range s.pathsOf(list) {
				if _, seen := roots[path]; !seen {
					roots[path] = readSettings(path)
				}
				s.inFiles = append(s.inFiles, foundList{list, path, roots[path]})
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

// pathsOf returns the files of a list that exist.
func (s *switches) pathsOf(list hosts.OffList) []string {
	machine, dir := s.file.Machine, s.Manifest.Dir
	slug := strings.Join(strings.FieldsFunc(dir, func(r rune) bool { return !isAlphanumeric(r) }), "-")
	var found []string
	for _, candidates := range list.Files {
		path, ok := machine.File(&hosts.Files{Paths: candidates}, dir)
		if !ok || !s.counts(candidates[0]) {
			continue
		}
		folder, pattern := filepath.Split(strings.Replace(path, hosts.SlugMark, slug, 1))
		for _, name := range machine.Glob(folder, pattern) {
			found = append(found, filepath.Join(folder, name))
		}
	}
	return found
}

func isAlphanumeric(r rune) bool {
	return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// readSettings gives nothing for a file that is broken, as its host finds nothing there.
func readSettings(path string) edit.Value {
	var root edit.Value
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return root
	}
	data, _ := os.ReadFile(path) // unreadable is as good as empty
	formats := map[string]edit.Format{".toml": edit.TOML, ".yaml": edit.YAML, ".yml": edit.YAML}
	if doc, err := edit.Parse(cmp.Or(formats[filepath.Ext(path)], edit.JSONC), data); err == nil {
		root, _ = doc.Get()
	}
	return root
}

// applyEntry takes from a candidate's server whatever its entry's own keys switch off.
func (s *switches) applyEntry(c *candidate) {
	for _, list := range s.inEntry {
		if s.file.Section.Role(list.Key) == render.Foreign {
			c.restrict(readList(list, c.entry.Value.Get(list.Key...), c), fmt.Sprintf("%q in its entry", list.Key[0]))
		}
	}
}

// applySettings takes from it whatever the host's other files and tables switch off.
func (s *switches) applySettings(c *candidate) {
	name := c.entry.Name
	for _, list := range s.inEntry {
		for _, t := range s.twins[name] {
			c.restrict(readList(list, t.value.Get(list.Key...), c), s.place(list.Key, t.path))
		}
	}
	marks := strings.NewReplacer(hosts.NameMark, name, hosts.FolderMark, s.Manifest.Dir)
	for _, list := range s.inFiles {
		v := list.root
		for _, key := range list.Key {
			v = v.Get(marks.Replace(key))
		}
		if v.Kind != edit.Absent {
			c.restrict(readList(list.OffList, v, c), s.place(list.Key, list.path))
		}
	}
	for _, h := range s.file.Hosts {
		for _, gate := range h.Gates {
			inScope := gate.Scope == "" || gate.Scope == s.Manifest.Scope
			holds := func(by hosts.Setting) bool { return s.settings.Holds(by, name) }
			shut := inScope && slices.ContainsFunc(gate.ShutBy, holds)
			c.restrict(restriction{off: shut}, "the host's own settings")
		}
	}
}

// place names a key of a file. Servers share it, so it stops before their names.
func (s *switches) place(key []string, path string) string {
	if i := slices.IndexFunc(key, func(k string) bool { return k == hosts.NameMark || k == hosts.FolderMark }); i >= 0 {
		key = key[:i]
	}
	file := s.shortPath(path, s.file.Machine).String()
	if len(key) == 0 {
		return file
	}
	return fmt.Sprintf("%q in %s", strings.Join(key, "."), file)
}

// restrict narrows the candidate's server, and notes the place that first did.
func (c *candidate) restrict(r restriction, place string) {
	if r.unclear {
		const unclear = " may switch it or its tools off, in a way that no manifest can say; declare it by hand"
		c.left = cmp.Or(c.left, place+unclear)
	}
	server := &c.Server
	tools, someLeft := r.narrow(server.Tools)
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
