package reconcile

import (
	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/paths"
	"github.com/mcpform/mcpform/render"
	"github.com/mcpform/mcpform/render/edit"
)

// listStaleHooks lists as unmanaged the hooks that mcpform wrote and no manifest
// holds, as after a lost state. They still allow or deny calls.
func (p *planner) listStaleHooks(outputs []*output) {
	seen := map[string]bool{}
	for _, o := range outputs {
		for _, h := range o.readers {
			if h.Hooks == nil || !p.covers(h.ID) {
				continue
			}
			name, ok := p.ws.hookFile(h, o)
			if !ok {
				continue
			}
			p.listStaleHooksIn(name, h, false, seen)
			if overlay := p.ws.overlay(name, h); overlay != nil {
				p.listStaleHooksIn(p.ws.name(overlay.Path), h, true, seen)
			}
		}
	}
}

// listStaleHooksIn skips a file that cannot be read, since its host cannot run it either.
func (p *planner) listStaleHooksIn(name string, h *hosts.Host, isOverlay bool, seen map[string]bool) {
	resolved, err := paths.Resolve(p.ws.path(name))
	if err != nil || seen[resolved] {
		return
	}
	seen[resolved] = true
	f := p.ws.byReal[resolved]
	var doc *edit.Document
	if f != nil {
		doc = f.doc
	}
	if doc == nil {
		doc = peek(resolved, edit.Format(h.Hooks.Format))
	}
	if doc == nil {
		return
	}
	for _, list := range render.HookLists(h.Hooks, isOverlay) {
		value, _ := doc.Get(list.Container.Path...)
		for _, hook := range render.HookNames(value) {
			key := entryKey{f, containerKey(list), hook}
			if !p.wanted[key] && !p.isHeld(key) {
				p.plan.Unmanaged = append(p.plan.Unmanaged, Unmanaged{Host: h.ID, File: name, Name: hook + " " + list.ID})
			}
		}
	}
}
