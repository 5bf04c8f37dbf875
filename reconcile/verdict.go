package reconcile

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/settings"
	"github.com/mcpform/mcpform/render"
	"github.com/mcpform/mcpform/render/edit"
	"github.com/mcpform/mcpform/render/offlist"
	"github.com/mcpform/mcpform/schema"
)

// The fields of the notes about what a host does with an entry once it is written.
const (
	FieldShadowed  = "name"
	FieldAllowList = "allowList"
)

// verdict works out what one host will really do with the entries in its file.
type verdict struct {
	*planner
	host *hosts.Host
	own  *part
	// covered is false for a host that the run leaves out, but that may read a file of the run.
	covered bool
	// parts holds the servers of all listed hosts.
	parts []*part
	// leftOut holds those of them that the run leaves out, until they are rendered.
	leftOut  map[*part]render.Target
	settings *settings.Reader
	index    func() itemIndex
	offLists func() []offlist.List
}

// itemIndex finds the entries that the manifest wants in a file.
type itemIndex struct{ byName, byConnector map[string]*render.Item }

// noteNeighbours adds the conflicts and notes that come of all else that the hosts read.
func (p *planner) noteNeighbours(parts []*part) {
	parts = slices.DeleteFunc(slices.Clone(parts), func(each *part) bool { return each.ID != render.Servers })
	parts, leftOut := p.addPartsLeftOut(parts)
	reader := settings.NewReader(p.Machine, cmp.Or(p.root, p.Dir))
	for _, own := range parts {
		if own.file.doc != nil {
			reader.Know(own.file.Path, own.file.doc)
		}
	}
	for _, own := range parts {
		index := sync.OnceValue(func() itemIndex { return indexItems(own.Items) })
		for _, h := range own.readers {
			v := &verdict{planner: p, host: h, own: own, parts: parts, leftOut: leftOut, settings: reader, index: index}
			v.covered = p.covers(own.hosts)
			v.offLists = sync.OnceValue(func() []offlist.List { return offlist.Find(h, p.Machine, p.manifest.Dir, p.scope) })
			v.checkNeighbours()
			if v.covered {
				v.checkLeftOut(own)
				v.checkAllowList()
			}
		}
	}
}

// addPartsLeftOut adds the files that a narrowed run leaves out, since a host of
// the run may read them, and their hosts a file of the run.
func (p *planner) addPartsLeftOut(parts []*part) ([]*part, map[*part]render.Target) {
	if len(p.Hosts) == 0 {
		return parts, nil
	}
	leftOut := map[*part]render.Target{}
	outputs, _, _ := p.outputs(p.manifest, p.listed(p.manifest, p.Hosts)) // the plan has found them before
	for _, o := range outputs {
		s, err := p.section(o.name, render.Servers, o.hostIDs())
		if err == nil && !slices.ContainsFunc(parts, func(each *part) bool { return each.section == s }) {
			extra := &part{section: s}
			parts, leftOut[extra] = append(parts, extra), o.Target
		}
	}
	return parts, leftOut
}

// renderLeftOut fills in a part that the run leaves out. A fault in it is for a run that covers it.
func (v *verdict) renderLeftOut(extra *part) {
	if extra.Result == nil {
		result, _ := render.Manifest(v.manifest, v.leftOut[extra])
		extra.Result = cmp.Or(result, &render.Result{})
	}
}

func indexItems(items []render.Item) itemIndex {
	index := itemIndex{map[string]*render.Item{}, map[string]*render.Item{}}
	for i := range items {
		index.byName[items[i].Name], index.byConnector[items[i].Connector] = &items[i], &items[i]
	}
	return index
}

func (v *verdict) itemNamed(name string) (render.Item, bool) {
	if item := v.index().byName[name]; item != nil {
		return *item, true
	}
	return render.Item{}, false
}

func (v *verdict) hasEntry(connector string) bool { return v.index().byConnector[connector] != nil }

func (v *verdict) target() render.Target {
	return render.Target{Hosts: []*hosts.Host{v.host}, Machine: v.Machine, Launcher: v.LauncherPath()}
}

// started reads an entry as the host does.
func (v *verdict) started(entry edit.Value) render.Reading {
	return render.ReadAsHost(entry, v.target(), v.scope)
}

// read looks through the launcher.
func (v *verdict) read(entry edit.Value) render.Reading {
	started := v.started(entry)
	if render.IsLauncher(started.Server.Args) && !v.callsLauncher(started.Server) {
		return started
	}
	return render.Read(entry, v.target(), v.scope)
}

// callsLauncher is false for another program that has inherited the launcher's arguments in a merge.
func (v *verdict) callsLauncher(started schema.Server) bool {
	program := filepath.Base(started.Command.String())
	isOurs := strings.HasPrefix(program, "mcpform") || program == filepath.Base(v.manifest.Launcher.String())
	return isOurs && render.IsLauncher(started.Args)
}

func (v *verdict) note(connector, field string, level render.Level, reason string) {
	if v.covered {
		v.plan.Notes = append(v.plan.Notes, render.Note{Host: v.host.ID, Connector: connector, Field: field, Level: level, Reason: reason})
	}
}

// refuse makes an entry a conflict that overwriting does not settle.
func (v *verdict) refuse(in *part, name, connector, problem, fix string) {
	live, err := in.entry(name)
	if err != nil {
		return // only a file that the run leaves out is unread by now
	}
	c, _, _ := v.begin(in.section, name, connector, live.Fingerprint)
	c.Drift, c.Refused = false, true
	v.overrule(in, c.conflict(problem, fix))
}

// overrule puts a change in the place of whatever else was planned for its entry.
func (v *verdict) overrule(in *part, c Change) {
	i := v.indexOfChange(in, c.Name)
	wasUnchanged := v.wanted[in.key(c.Name)] && (i < 0 || v.plan.Changes[i].Action == None)
	if wasUnchanged {
		v.plan.Unchanged--
	}
	if i < 0 {
		v.plan.Changes = append(v.plan.Changes, c)
	} else {
		v.plan.Changes[i] = c
	}
}

func (v *verdict) indexOfChange(in *part, name string) int {
	return slices.IndexFunc(v.plan.Changes, func(c Change) bool {
		return c.Name == name && c.Section == in.ID && v.sections[[3]string{c.File, c.Section, c.Hosts}].file == in.file
	})
}

// MissingLauncher returns the path of the launcher if the plan's entries call it and it cannot run.
// No committed file calls it, so it is never missing on a machine that only checks those.
func (p *Plan) MissingLauncher() string {
	if !p.NeedsLauncher {
		return ""
	}
	if launcher := p.workspace.launcher(); launcher.IsMissing() {
		return launcher.Path
	}
	return ""
}
