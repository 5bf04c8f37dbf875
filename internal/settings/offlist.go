package settings

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/render/edit"
	"github.com/mcpform/mcpform/schema"
)

// OffList is one of the places where a host switches servers and tools off, as found on this machine.
type OffList struct {
	hosts.OffList
	// Path is the list's file. It is empty for a list that is kept in the server's entry.
	Path   string
	reader *Reader
}

// subject is a server as a list names it: by its name, or by its command or URL.
type subject struct{ name, address string }

// OffLists returns the lists that bear on the servers of a scope.
// One project's files have no say over the user's servers.
func (s *Reader) OffLists(h *hosts.Host, scope schema.Scope) []OffList {
	slug := strings.Join(strings.FieldsFunc(s.dir, func(r rune) bool { return !isAlphanumeric(r) }), "-")
	var found []OffList
	for _, list := range h.OffLists() {
		if list.Files == nil {
			found = append(found, OffList{list, "", s})
		}
		for _, candidates := range list.Files {
			path, ok := s.machine.File(&hosts.Files{Paths: candidates}, s.dir)
			if !ok || scope != schema.Project && candidates[0].InProject() {
				continue
			}
			folder, pattern := filepath.Split(strings.Replace(path, hosts.SlugMark, slug, 1))
			for _, name := range s.machine.Glob(folder, pattern) {
				found = append(found, OffList{list, filepath.Join(folder, name), s})
			}
		}
	}
	return found
}

// Read returns what the list takes from the server of an entry.
func (l OffList) Read(entry edit.Entry, server schema.Server) Restriction {
	key := slices.Clone(l.Key)
	for i, word := range key {
		key[i] = strings.ReplaceAll(strings.ReplaceAll(word, hosts.NameMark, entry.Name), hosts.FolderMark, l.reader.dir)
	}
	v := entry.Value.Get(key...)
	if l.Path != "" {
		common := l.CommonKey()
		v = l.reader.Read(l.Path, common).Get(key[len(common):]...)
	}
	if v.Kind == edit.Absent {
		return Restriction{}
	}
	return readList(l.OffList, v, subject{entry.Name, cmp.Or(server.Command.String(), server.URL.String())})
}

// CommonKey is the start of the list's key that all servers share.
func (l OffList) CommonKey() []string {
	if i := slices.IndexFunc(l.Key, func(word string) bool { return strings.Contains(word, "$") }); i >= 0 {
		return l.Key[:i]
	}
	return l.Key
}

// IsShut reports whether one of a host's gates keeps the server of that name from starting.
func (s *Reader) IsShut(h *hosts.Host, scope schema.Scope, name string) bool {
	holds := func(by hosts.Setting) bool { return s.Holds(by, name) }
	return slices.ContainsFunc(h.Gates, func(gate hosts.Gate) bool {
		return (gate.Scope == "" || gate.Scope == scope) && slices.ContainsFunc(gate.ShutBy, holds)
	})
}

func isAlphanumeric(r rune) bool {
	return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}
