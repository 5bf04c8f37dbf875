package reconcile

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/safefile"
	"github.com/mcpform/mcpform/render"
	"github.com/mcpform/mcpform/render/edit"
	"github.com/mcpform/mcpform/schema"
)

// locateHooks adds a host's file for hooks to the output that has its servers.
func (w *workspace) locateHooks(m *schema.Manifest, h *hosts.Host, o *output) error {
	hasHooks := func(c schema.Connector) bool { _, meant := c.On(h.ID); return meant && len(c.Hooks) > 0 }
	if h.Hooks == nil || !slices.ContainsFunc(m.Connectors, hasHooks) {
		return nil
	}
	name, portable := o.name, o.Portable
	if files := h.Hooks.In(w.scope); files.Paths != nil {
		path, ok := w.Machine.File(files, w.root)
		// With its servers in an unusual place, the host may not read the usual one.
		if _, moved := m.Paths[h.ID]; moved || !ok {
			return nil
		}
		t, err := w.reach(path)
		if err != nil {
			return err
		}
		if name, err = w.name(path); err != nil {
			return err
		}
		portable = w.scope == schema.Project || w.linked(path, t.Real) && inWorkTree(t.Real)
	}
	if o.hooks == nil {
		o.hooks, o.HookFiles = map[string]string{}, map[string]render.HookFile{}
	}
	if overlay := w.overlay(name, h); overlay != nil && w.linked(overlay.Path, overlay.Real) {
		portable = portable || inWorkTree(overlay.Real)
	}
	o.hooks[h.ID], o.HookFiles[h.ID] = name, render.HookFile{Portable: portable}
	return nil
}

// overlay returns the file whose lists replace those of the named one, or nil.
func (w *workspace) overlay(name string, h *hosts.Host) *safefile.File {
	for _, beside := range h.Hooks.Overlays {
		path := filepath.Join(w.root, filepath.Dir(name), beside)
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return &safefile.File{Path: path, Real: resolved}
		}
	}
	return nil
}

// hookParts returns the lists of hooks that go with the parts of servers. Hosts
// that share their servers get their hooks together, since a guard that is
// missing on one of them would fail open.
func (p *planner) hookParts(outputs []*output, servers []*part) ([]*part, error) {
	var parts []*part
	for _, own := range servers {
		o := outputs[slices.IndexFunc(outputs, func(o *output) bool { return o.file == own.file && o.hostIDs() == own.hosts })]
		for _, h := range own.readers {
			for _, list := range own.Hooks[h.ID] {
				s, err := p.hookList(o.hooks[h.ID], list.Section, h)
				if err != nil {
					return nil, err
				}
				parts = append(parts, &part{section: s, Result: list})
			}
		}
	}
	return parts, nil
}

// hookList picks the list to add to: the overlay's, unless making one there
// would switch off the hooks in the file under it.
func (p *planner) hookList(name string, list *render.Section, h *hosts.Host) (*section, error) {
	under, err := p.section(name, list.ID, h.ID)
	overlay := p.overlay(name, h)
	if err != nil || overlay == nil {
		return under, err
	}
	if name, err = p.name(overlay.Path); err != nil {
		return nil, err
	}
	over, err := p.section(name, render.InOverlay(list.ID), h.ID)
	if err != nil {
		return nil, err
	}
	for _, s := range []*section{over, under} {
		if err := s.file.load(); err != nil {
			return nil, err
		}
		if v, err := s.file.doc.Get(s.Container.Path...); err != nil || v.Kind != edit.Absent {
			return s, s.file.fault(err)
		}
	}
	return over, nil
}

// warnOfStrays tells of our hooks that are out of reach, since an entry with
// them is partly the user's.
func (p *planner) warnOfStrays(f *file) {
	for _, s := range f.sections {
		if f.doc == nil || s.ID == render.Servers {
			continue
		}
		list, _ := f.doc.Get(s.Container.Path...) // a fault in it has been reported
		for _, name := range render.Strays(list) {
			p.plan.Warnings = append(p.plan.Warnings, fmt.Sprintf(
				"%s: the hook %s shares a group in %s with other hooks, so mcpform leaves that copy alone; take it out by hand", f.Path, name, s.ID))
		}
	}
}
