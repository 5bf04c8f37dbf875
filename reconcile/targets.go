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

// output is one file that a manifest is rendered for.
type output struct {
	render.Target
	// name is the file as the ledger spells it.
	name string
	file *file
	// hooks holds the names of the hosts' files for hooks, by host id.
	hooks map[string]string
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

// outputs groups hosts by the file and key that they read. A host that gets no
// file is in skipped, with the reason.
func (w *workspace) outputs(m *schema.Manifest, listed []*hosts.Host) (all []*output, skipped map[*hosts.Host]string, err error) {
	skipped = map[*hosts.Host]string{}
	for _, h := range listed {
		path, reason := w.locate(m, h)
		if reason != "" {
			skipped[h] = reason
			continue
		}
		name, err := w.name(path)
		if err != nil {
			return nil, nil, err
		}
		f, err := w.file(name)
		if err != nil {
			return nil, nil, err
		}
		i := slices.IndexFunc(all, func(o *output) bool { return o.file == f && slices.Equal(o.Hosts[0].Dialect.Root, h.Dialect.Root) })
		if i < 0 {
			i, all = len(all), append(all, &output{name: name, file: f, Target: render.Target{Machine: w.Machine, Launcher: w.LauncherPath()}})
		}
		_, hasPath := m.Paths[h.ID]
		if hasPath && w.isOwn(m, f) {
			return nil, nil, fmt.Errorf("paths gives %s the file %s, which is mcpform's own; name the host's file", h.ID, path)
		}
		all[i].Hosts = append(all[i].Hosts, h)
		all[i].Portable = all[i].Portable || w.scope == schema.Project || (hasPath || w.linked(path, f.Real)) && inWorkTree(f.Real)
		if err := w.locateHooks(m, h, all[i]); err != nil {
			return nil, nil, err
		}
	}
	return all, skipped, nil
}

// isOwn reports whether a file is a ledger or a part of the manifest.
func (w *workspace) isOwn(m *schema.Manifest, f *file) bool {
	state, _ := paths.Resolve(filepath.Join(w.DataDir, ledger.StateName)) // reading it reports any fault
	return f.Real == state || strings.EqualFold(filepath.Base(f.Real), ledger.LockName) || overlap([]string{f.Real}, m.Files)
}

// locate returns a host's file, or the reason that it gets none.
func (w *workspace) locate(m *schema.Manifest, h *hosts.Host) (path, reason string) {
	if given, ok := m.Paths[h.ID]; ok {
		path, _ = render.Anchor(given, w.Machine, m.Dir).Literal()
		return path, ""
	}
	files := h.In(w.scope)
	path, ok := w.Machine.File(files, w.root)
	if !ok {
		return "", fmt.Sprintf("the host has no %s scope", w.scope)
	}
	for _, guard := range files.Requires {
		holds := w.Machine.Exists(guard.If, w.root) || guard.Unless.Template != "" && !w.Machine.Exists(guard.Unless, w.root)
		if _, err := os.Lstat(path); holds && err != nil {
			return "", "its file is not made yet: " + guard.Reason
		}
	}
	return path, ""
}

// linked reports whether a link leads to a file, other than one above the home folder.
func (w *workspace) linked(path, resolved string) bool {
	if rest, under := strings.CutPrefix(path, w.Machine.Home+string(filepath.Separator)); under {
		if home, err := paths.Resolve(w.Machine.Home); err == nil {
			path = filepath.Join(home, rest)
		}
	}
	return path != resolved
}

func (o *output) hostIDs() string {
	ids := make([]string, len(o.Hosts))
	for i, h := range o.Hosts {
		ids[i] = h.ID
	}
	return strings.Join(ids, ",")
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
		if slices.Contains(o.Hosts, h) {
			return render.Manifest(m, o.Target)
		}
	}
	return nil, fmt.Errorf("%s: %s", h.ID, skipped[h])
}
