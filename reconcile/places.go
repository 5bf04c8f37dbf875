package reconcile

import (
	"slices"

	"github.com/mcpform/mcpform/render"
	"github.com/mcpform/mcpform/render/edit"
)

// edit returns the file's document after the ops. A host may trust a hook by its
// place in a list, so no entry of such a list moves: that would disarm it.
func (f *file) edit(ops []edit.Op, scaffold edit.Scaffold) (*edit.Document, edit.Scaffold, error) {
	lists := slices.DeleteFunc(slices.Clone(f.sections), func(s *section) bool {
		return s.ID == render.Servers || s.readers[0].Hooks.Trust == nil
	})
	for _, s := range lists {
		ops = s.keepPlaces(ops)
	}
	after, left, err := f.doc.Apply(ops, scaffold)
	if err != nil || !slices.ContainsFunc(lists, func(s *section) bool { return s.movesEntries(after) }) {
		return after, left, err
	}
	// A rollback has put an entry back in front of one that came since, so it goes last instead.
	for i, op := range ops {
		if op.Restore != nil {
			ops[i].Value, ops[i].Restore = op.Restore.Value, nil
		}
	}
	return f.doc.Apply(ops, scaffold)
}

func (s *section) items(doc *edit.Document) []edit.Value {
	list, _ := doc.Get(s.Container.Path...) // the plan has read it before
	return list.Items
}

// keepPlaces turns a removal into a vacancy if another entry follows it, and
// removes the vacancies that nothing follows any more.
func (s *section) keepPlaces(ops []edit.Op) []edit.Op {
	followed := false
	for _, item := range slices.Backward(s.items(s.file.doc)) {
		name := s.Container.NameOf(item)
		i := slices.IndexFunc(ops, func(op edit.Op) bool {
			return op.Name == name && slices.Equal(op.Container.Path, s.Container.Path)
		})
		removed := i >= 0 && ops[i].Restore == nil && ops[i].Value.Kind == edit.Absent
		staysVacant := i < 0 && render.IsVacancy(item)
		switch {
		case removed && followed:
			ops[i].Value = render.Vacancy(name)
		case staysVacant && !followed:
			ops = append(ops, edit.Op{Container: s.Container, Name: name})
		case !removed:
			followed = true
		}
	}
	return ops
}

// movesEntries reports whether a place in the list holds another entry after an edit.
func (s *section) movesEntries(after *edit.Document) bool {
	before, now := s.items(s.file.doc), s.items(after)
	for i := range min(len(before), len(now)) {
		if s.Container.NameOf(before[i]) != s.Container.NameOf(now[i]) && slices.ContainsFunc(now, before[i].Equal) {
			return true
		}
	}
	return false
}
