package importer_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/author/importer"
	"github.com/mcpform/mcpform/reconcile"
	"github.com/mcpform/mcpform/schema"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// home is a scratch machine, with a folder for the manifest.
type home struct {
	*reconcile.Engine
	dir string
}

func newHome(t *testing.T) *home {
	machine, err := hosts.Local()
	must(t, err)
	machine.Home, machine.Getenv, machine.OnPath = t.TempDir(), func(string) string { return "" }, func(string) bool { return false }
	return &home{&reconcile.Engine{Machine: machine, DataDir: filepath.Join(machine.Home, ".mcpform")}, filepath.Join(machine.Home, "project")}
}

func write(t *testing.T, path string, data []byte) {
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, data, 0o600))
}

// file is a host's file, which it writes if there is a text.
func (h *home) file(t *testing.T, id string, scope schema.Scope, text string) string {
	host, _ := hosts.Find(id)
	path, _ := h.Machine.File(host.In(scope), h.dir)
	if text != "" {
		write(t, path, []byte(text))
	}
	return path
}

func (h *home) options(scope schema.Scope, ids ...string) importer.Options {
	return importer.Options{Manifest: schema.Manifest{Name: "imported", Scope: scope, Dir: h.dir, Hosts: ids}}
}

func (h *home) load(t *testing.T, name string, text []byte) *schema.Manifest {
	t.Helper()
	path := filepath.Join(h.dir, name)
	write(t, path, text)
	m, err := schema.Load([]string{path}, schema.Options{Hosts: hosts.IDs()})
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return m
}

// adopts loads an import, and fails unless its plan only adopts.
func (h *home) adopts(t *testing.T, r *importer.Result) *schema.Manifest {
	t.Helper()
	m := h.load(t, "mcpform.cue", r.Text)
	plan, err := h.Plan(m, reconcile.Options{})
	must(t, err)
	if n := plan.Count(reconcile.Adopt); n != len(plan.Changes) || n+len(r.Off) < len(r.Connectors) {
		t.Fatalf("the plan does more or less than adopt: %+v\n%s", plan.Changes, r.Text)
	}
	return m
}
