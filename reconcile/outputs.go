package reconcile

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/ledger"
	"github.com/mcpform/mcpform/internal/paths"
	"github.com/mcpform/mcpform/render"
	"github.com/mcpform/mcpform/schema"
)

// output is a section together with what the manifest wants in it.
type output struct {
	*section
	// Result is nil until it is rendered, which a narrowed run spares the other hosts.
	*render.Result
	// target is what servers are rendered for, and hookFiles holds the names of its hosts' files for hooks, by host id.
	target    render.Target
	hookFiles map[string]string
}

// audience is the hosts that read their servers from one key of one file.
type audience struct {
	// name is the file as the ledger spells it.
	name     string
	file     *file
	hosts    []*hosts.Host
	portable bool
}

// listed returns the hosts that a manifest is for. Where it leaves them to
// detection, a host that the run names counts as detected.
func (e *Engine) listed(m *schema.Manifest, named []string) []*hosts.Host {
	return slices.DeleteFunc(slices.Clone(hosts.All()), func(h *hosts.Host) bool {
		if m.Hosts != nil {
			return !slices.Contains(m.Hosts, h.ID)
		}
		_, hasPath := m.Paths[h.ID]
		return !slices.Contains(named, h.ID) && !hasPath && !e.Machine.Detects(h)
	})
}

// outputs returns the sections that hosts read their servers from, not yet rendered.
// A host that gets no file is in skipped, with the reason.
func (w *workspace) outputs(m *schema.Manifest, listed []*hosts.Host) ([]*output, map[*hosts.Host]string, error) {
	var audiences []*audience
	skipped := map[*hosts.Host]string{}
	for _, h := range listed {
		path, reason := w.locate(m, h)
		if reason != "" {
			skipped[h] = reason
			continue
		}
		own, err := w.audienceAt(m, h, path)
		if err != nil {
			return nil, nil, err
		}
		i := slices.IndexFunc(audiences, func(a *audience) bool {
			return a.file == own.file && slices.Equal(a.hosts[0].Dialect.Root, h.Dialect.Root)
		})
		if i < 0 {
			audiences = append(audiences, own)
			continue
		}
		audiences[i].hosts = append(audiences[i].hosts, h)
		audiences[i].portable = audiences[i].portable || own.portable
	}
	var all []*output
	for _, a := range audiences {
		o, err := w.outputFor(m, a)
		if err != nil {
			return nil, nil, err
		}
		all = append(all, o)
	}
	return all, skipped, nil
}

// audienceAt returns one host as the only reader of its file.
func (w *workspace) audienceAt(m *schema.Manifest, h *hosts.Host, path string) (*audience, error) {
	name, err := w.name(path)
	if err != nil {
		return nil, err
	}
	f, err := w.file(name)
	if err != nil {
		return nil, err
	}
	_, hasPath := m.Paths[h.ID]
	if hasPath && w.isOwn(m, f) {
		return nil, fmt.Errorf("paths gives %s the file %s, which is mcpform's own; name the host's file", h.ID, path)
	}
	portable := w.scope == schema.Project || (hasPath || w.linked(path, f.Real)) && inWorkTree(f.Real)
	return &audience{name: name, file: f, hosts: []*hosts.Host{h}, portable: portable}, nil
}

func (w *workspace) outputFor(m *schema.Manifest, a *audience) (*output, error) {
	var ids []string
	for _, h := range a.hosts {
		ids = append(ids, h.ID)
	}
	s, err := w.section(a.name, render.Servers, strings.Join(ids, ","))
	if err != nil {
		return nil, err
	}
	o := &output{section: s, hookFiles: map[string]string{}, target: render.Target{
		Hosts: a.hosts, Machine: w.machine, Launcher: w.launcher, Portable: a.portable,
	}}
	for _, h := range a.hosts {
		if err := w.locateHooks(m, h, o); err != nil {
			return nil, err
		}
	}
	return o, nil
}

// isOwn reports whether a file is a ledger or a part of the manifest.
func (w *workspace) isOwn(m *schema.Manifest, f *file) bool {
	state, _ := paths.Resolve(filepath.Join(w.dataDir, ledger.StateName)) // reading it reports any fault
	return f.Real == state || strings.EqualFold(filepath.Base(f.Real), ledger.LockName) ||
		overlap([]string{f.Real}, m.Files)
}

// locate returns a host's file, or the reason that it gets none.
func (w *workspace) locate(m *schema.Manifest, h *hosts.Host) (path, reason string) {
	if given, ok := m.Paths[h.ID]; ok {
		path, _ = render.Anchor(given, w.machine, m.Dir).Literal()
		return path, ""
	}
	files := h.In(w.scope)
	path, ok := w.machine.File(files, w.root)
	if !ok {
		return "", fmt.Sprintf("the host has no %s scope", w.scope)
	}
	for _, guard := range files.Requires {
		holds := w.machine.Exists(guard.If, w.root) ||
			guard.Unless.Template != "" && !w.machine.Exists(guard.Unless, w.root)
		if _, err := os.Lstat(path); holds && err != nil {
			return "", "its file is not made yet: " + guard.Reason
		}
	}
	return path, ""
}

// linked reports whether a link leads to a file, other than one above the home folder.
func (w *workspace) linked(path, resolved string) bool {
	if rest, under := strings.CutPrefix(path, w.machine.Home+string(filepath.Separator)); under {
		if home, err := paths.Resolve(w.machine.Home); err == nil {
			path = filepath.Join(home, rest)
		}
	}
	return path != resolved
}

// Render returns what a manifest wants in one host's files, just as apply would
// write it. It reads none of the host's files.
func (e *Engine) Render(m *schema.Manifest, h *hosts.Host) (*render.Result, error) {
	w := e.newWorkspace(m.Scope, m.Dir)
	listed := slices.DeleteFunc(slices.Clone(hosts.All()), func(other *hosts.Host) bool {
		return other != h && !slices.Contains(m.Hosts, other.ID)
	})
	outputs, skipped, err := w.outputs(m, listed)
	if err != nil {
		return nil, err
	}
	for _, o := range outputs {
		if slices.Contains(o.readers, h) {
			return render.Manifest(m, o.target)
		}
	}
	return nil, fmt.Errorf("%s: %s", h.ID, skipped[h])
}
