package reconcile

import (
	"reflect"
	"slices"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/settings"
	"github.com/mcpform/mcpform/render/edit"
)

// Where a host has no off switch, a connector that is off gets no entry. Then any
// other entry of its name would start in its place.

func (v *verdict) leavesAnyOut() bool {
	return v.covered && len(v.own.Items) < len(v.manifest.Connectors)
}

// checkLeftOut looks for such entries in a file of the run.
func (v *verdict) checkLeftOut(in *output) {
	if !v.leavesAnyOut() {
		return
	}
	for _, id := range v.manifest.IDs() {
		live, _ := in.entry(id) // the plan has read it before
		if live.Fingerprint == "" || v.wanted[in.key(id)] || v.hasEntry(id) {
			continue
		}
		i := v.indexOfChange(in, id)
		if i >= 0 && v.plan.Changes[i].Action == Delete || !v.startsThoughOff(live.Entry, in.name) {
			continue
		}
		c, _, others := v.begin(in.section, id, id, live.Fingerprint)
		c.Drift = false
		switch {
		case slices.Contains(v.Adopt, id):
			c.Action, c.After, c.Pauses, c.Reason = Delete, "", true, "the connector is off"
		case len(others) > 0:
			problem := "the connector is off, but " + v.describeHolder(others[0]) +
				" holds an entry of this name, which starts"
			c = c.conflict(problem, "rename the connector in one; overwriting deletes the entry")
		default:
			c = c.conflict("the connector is off, but an entry that this manifest did not write starts under its name",
				renameOrRemove+"; overwriting deletes it")
		}
		v.overrule(in, c)
		isThis := func(u Unmanaged) bool { return u.File == in.name && u.Name == id }
		v.plan.Unmanaged = slices.DeleteFunc(v.plan.Unmanaged, isThis)
	}
}

// startsThoughOff reports whether a file's entry has the name of a connector that is off,
// and neither a key in it nor the host's settings keep it from starting.
func (v *verdict) startsThoughOff(entry edit.Entry, file string) bool {
	c := v.connectors()[entry.Name]
	if c == nil {
		return false
	}
	if want, meant := c.On(v.host.ID); !meant || want.Enabled {
		return false
	}
	server := v.read(entry.Value).Server
	if !server.Enabled || v.switches.IsShut(v.host, v.ws.scope, entry.Name) {
		return false
	}
	return !slices.ContainsFunc(v.offLists(), func(list settings.OffList) bool {
		_, someLeft := list.Read(entry, server).Narrow(server.Tools)
		// In a shared file, a key that is not the host's own was meant for another host.
		return !someLeft && (v.isOwnList(list) || !v.isShared(file))
	})
}

func (v *verdict) isOwnList(list settings.OffList) bool {
	isIt := func(own hosts.OffList) bool { return reflect.DeepEqual(own, list.OffList) }
	return list.Path != "" || slices.ContainsFunc(v.host.Off, isIt)
}

// isShared reports whether another host keeps a project's servers in that file.
func (v *verdict) isShared(file string) bool {
	return slices.ContainsFunc(hosts.All(), func(h *hosts.Host) bool {
		return h != v.host && slices.ContainsFunc(h.Project.Paths, func(p hosts.Path) bool { return p.Template == file })
	})
}
