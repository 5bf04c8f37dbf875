package main

import (
	"path/filepath"

	"github.com/mcpform/mcpform/reconcile"
	"github.com/mcpform/mcpform/render"
	"github.com/mcpform/mcpform/schema"
)

// jsonVersion is the version of what --json prints. Adding a field does not raise it.
const jsonVersion = 1

type planJSON struct {
	FormatVersion   int                   `json:"formatVersion"`
	Scope           schema.Scope          `json:"scope"`
	Hosts           []string              `json:"hosts"`
	InSync          bool                  `json:"inSync"`
	MissingLauncher string                `json:"missingLauncher,omitempty"`
	Applied         *bool                 `json:"applied,omitempty"`
	Changes         []changeJSON          `json:"changes"`
	Unchanged       int                   `json:"unchanged"`
	Unmanaged       []reconcile.Unmanaged `json:"unmanaged"`
	Notes           []render.Note         `json:"notes"`
	Warnings        []string              `json:"warnings"`
}

type changeJSON struct {
	Host      string           `json:"host"`
	Connector string           `json:"connector"`
	File      string           `json:"file"`
	Section   string           `json:"section"`
	Action    reconcile.Action `json:"action"`
	Drift     bool             `json:"drift"`
	Adopted   bool             `json:"adopted,omitempty"`
	Reason    string           `json:"reason,omitempty"`
	Name      string           `json:"name"`
}

func newPlanJSON(plan *reconcile.Plan) *planJSON {
	view := &planJSON{
		FormatVersion: jsonVersion, Scope: plan.Scope, Unchanged: plan.Unchanged,
		Hosts: orEmpty(plan.Hosts), Notes: orEmpty(plan.Notes), Warnings: orEmpty(plan.Warnings),
		Changes: []changeJSON{}, Unmanaged: []reconcile.Unmanaged{},
	}
	view.MissingLauncher = plan.MissingLauncher()
	view.InSync = plan.InSync() && view.MissingLauncher == ""
	for i := range plan.Changes {
		view.Changes = appendChange(view.Changes, &plan.Changes[i], plan.Root)
	}
	for _, u := range plan.Unmanaged {
		u.File = fullPath(plan.Root, u.File)
		view.Unmanaged = append(view.Unmanaged, u)
	}
	return view
}

// appendChange adds a change once for each host that shares the entry.
func appendChange(list []changeJSON, c *reconcile.Change, root string) []changeJSON {
	for _, host := range c.HostIDs() {
		if c.Action != reconcile.None {
			list = append(list, changeJSON{host, c.Connector, fullPath(root, c.File), c.Section, c.Action, c.Drift, c.Adopted, c.Reason, c.Name})
		}
	}
	return list
}

func fullPath(root, file string) string {
	if filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(root, file)
}

// orEmpty makes JSON say [] and not null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
