// Package offlist reads the places where a host switches servers and tools off,
// beside the keys of its dialect.
package offlist

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/render/edit"
	"github.com/mcpform/mcpform/schema"
)

// List is one of a host's lists, as found on this machine.
type List struct {
	hosts.OffList
	// Path is the list's file. It is empty for a list that is kept in the server's entry.
	Path string
	// root is the whole of that file, and dir the manifest's folder.
	root edit.Value
	dir  string
}

// subject is a server as a list names it: by its name, or by its command or URL.
type subject struct{ name, address string }

// Find returns the lists that bear on the servers of a manifest in dir.
// One project's files have no say over the user's servers.
func Find(h *hosts.Host, machine hosts.Machine, dir string, scope schema.Scope) []List {
	slug := strings.Join(strings.FieldsFunc(dir, func(r rune) bool { return !isAlphanumeric(r) }), "-")
	var found []List
	roots := map[string]edit.Value{}
	for _, list := range h.OffLists() {
		if list.Files == nil {
			found = append(found, List{OffList: list})
		}
		for _, candidates := range list.Files {
			path, ok := machine.File(&hosts.Files{Paths: candidates}, dir)
			if !ok || scope != schema.Project && candidates[0].InProject() {
				continue
			}
			folder, pattern := filepath.Split(strings.Replace(path, hosts.SlugMark, slug, 1))
			for _, name := range machine.Glob(folder, pattern) {
				path := filepath.Join(folder, name)
				if _, seen := roots[path]; !seen {
					roots[path] = readSettings(path)
				}
				found = append(found, List{list, path, roots[path], dir})
			}
		}
	}
	return found
}

// Read returns what the list takes from the server of an entry.
func (l List) Read(entry edit.Entry, server schema.Server) Restriction {
	v := l.root
	if l.Path == "" {
		v = entry.Value
	}
	for _, key := range l.Key {
		v = v.Get(strings.ReplaceAll(strings.ReplaceAll(key, hosts.NameMark, entry.Name), hosts.FolderMark, l.dir))
	}
	if v.Kind == edit.Absent {
		return Restriction{}
	}
	return readList(l.OffList, v, subject{entry.Name, cmp.Or(server.Command.String(), server.URL.String())})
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
