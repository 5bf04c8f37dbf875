package diff

import (
	"bytes"
	"slices"

	"github.com/mcpform/mcpform/reconcile"
	"github.com/mcpform/mcpform/render"
	"github.com/mcpform/mcpform/render/edit"
)

// extent is a range of bytes.
type extent struct{ start, end int }

// findCreated notes where the new entries stand, whose text is the manifest's.
// They are most of a large diff, and their lines can be printed unread.
func (m *masker) findCreated() *masker {
	for _, s := range m.sections {
		for _, c := range s.Changes {
			if c.Action != reconcile.Create || s.ID != render.Servers || !m.isAsWanted(s.Section, c.Name) {
				continue
			}
			if start, end := m.doc.Extent(s.Container, c.Name); start < end {
				m.created = append(m.created, extent{start, end})
			}
		}
	}
	slices.SortFunc(m.created, func(a, b extent) int { return a.start - b.start })
	return m
}

// isAsWanted reports whether an entry has nothing but the manifest's fields. One
// that comes back may also have the keys that its host had saved in it.
func (m *masker) isAsWanted(s *render.Section, name string) bool {
	e := m.entry(s, name)
	return e != nil && e.want.Kind == edit.Object && e.value.Equal(e.want)
}

// isCreated reports whether a line holds nothing but such an entry.
func (m *masker) isCreated(start, end int) bool {
	line := bytes.TrimRight(m.doc.Bytes()[start:end], ",")
	start, end = start+len(line)-len(bytes.TrimLeft(line, " \t")), start+len(line)
	i, _ := slices.BinarySearchFunc(m.created, end, func(e extent, end int) int { return e.end - end })
	return i < len(m.created) && m.created[i].start <= start
}
