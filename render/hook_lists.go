package render

import (
	"maps"
	"slices"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/render/edit"
)

// HookLists returns every list that a host's file, or its overlay, can have our hooks in.
func HookLists(d *hosts.Hooks, inOverlay bool) []*Section {
	var ids []string
	for _, event := range slices.AppendSeq(slices.Collect(maps.Values(d.Events)), maps.Values(d.ServerEvents)) {
		ids = append(ids, hooksKey+"."+event.Name)
	}
	slices.Sort(ids)
	var lists []*Section
	for _, id := range slices.Compact(ids) {
		if inOverlay {
			id = InOverlay(id)
		}
		if list, ok := hookSection(id, d); ok {
			lists = append(lists, list)
		}
	}
	return lists
}

// HookNames returns the names of our hooks in an event's list.
func HookNames(list edit.Value) []string {
	var names []string
	for _, entry := range list.Items {
		for _, handler := range hookHandlers(entry) {
			if name := cmdline.HookName(handler.Get("command").Text); name != "" {
				names = append(names, name)
			}
		}
	}
	return names
}
