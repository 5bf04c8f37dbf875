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
	own  *output
	// covered is false for a host that the run leaves out, but that may read a file of the run.
	covered bool
	// all holds the servers of all listed hosts. A host of the run may read a file that the run leaves out.
	all      []*output
	settings *settings.Reader
	index    func() itemIndex
	// offLists is nil until it is needed.
	offLists []settings.OffList
	switches *settings.Reader
}

// itemIndex finds the entries that the manifest wants in a file.
type itemIndex struct{ byName, byConnector map[string]*render.Item }

// noteNeighbours adds the conflicts and notes that come of all else that the hosts read.
func (p *planner) noteNeighbours(all []*output) {
	reader := settings.NewReader(p.engine.Machine, cmp.Or(p.ws.root, p.Dir))
	for _, own := range all {
		if own.file.doc != nil {
			reader.Know(own.file.Path, own.file.doc)
		}
	}
	for _, own := range all {
		index := sync.OnceValue(func() itemIndex { return indexItems(own.Items) })
		for _, h := range own.readers {
			v := &verdict{planner: p, host: h, own: own, all: all, settings: reader, index: index}
			v.covered = p.covers(own.hosts)
			v.checkNeighbours()
			if v.covered {
				v.checkLeftOut(own)
				v.checkAllowList()
			}
		}
	}
}

// renderLeftOut fills in an output that the run leaves out. A fault in it is for a run that covers it.
func (v *verdict) renderLeftOut(extra *output) {
	if extra.Result == nil {
		result, _ := render.Manifest(v.manifest, extra.target)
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
	return render.Target{Hosts: []*hosts.Host{v.host}, Machine: v.engine.Machine, Launcher: v.engine.LauncherPath()}
}

// started reads an entry as the host does.
func (v *verdict) started(entry edit.Value) render.Reading {
	return render.ReadAsHost(entry, v.target(), v.ws.scope)
}

// read looks through the launcher.
func (v *verdict) read(entry edit.Value) render.Reading {
	started := v.started(entry)
	if render.IsLauncher(started.Server.Args) && !v.callsLauncher(started.Server) {
		return started
	}
	return render.Read(entry, v.target(), v.ws.scope)
}

// callsLauncher is false for another program that has inherited the launcher's arguments in a merge.
func (v *verdict) callsLauncher(started schema.Server) bool {
	program := filepath.Base(started.Command.String())
	isOurs := strings.HasPrefix(program, "mcpform") || program == filepath.Base(v.manifest.Launcher.String())
	return isOurs && render.IsLauncher(started.Args)
}

func (v *verdict) note(connector, field string, level render.Level, problem, fix string) {
	if v.covered {
		note := render.Note{Host: v.host.ID, Connector: connector, Field: field, Level: level, Reason: problem}
		v.plan.Notes = append(v.plan.Notes, note.WithFix(fix))
	}
}

// refuse makes an entry a conflict that overwriting does not settle.
func (v *verdict) refuse(in *output, name, connector, problem, fix string) {
	live, err := in.entry(name)
	if err != nil {
		return // only a file that the run leaves out is unread by now
	}
	c, _, _ := v.begin(in.section, name, connector, live.Fingerprint)
	c.Drift, c.Refused = false, true
	v.overrule(in, c.conflict(problem, fix))
}

// overrule puts a change in the place of whatever else was planned for its entry.
func (v *verdict) overrule(in *output, c Change) {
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

func (v *verdict) indexOfChange(in *output, name string) int {
	return slices.IndexFunc(v.plan.Changes, func(c Change) bool {
		return c.Name == name && c.Section == in.ID &&
			v.ws.sections[sectionName{c.File, c.Section, c.Hosts}].file == in.file
	})
}
