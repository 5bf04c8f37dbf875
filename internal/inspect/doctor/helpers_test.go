//go:build unix

package doctor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/environ"
	"github.com/mcpform/mcpform/reconcile"
	"github.com/mcpform/mcpform/schema"
)

// scratch is a Linux machine in a folder, which has "etc", "home" and the repository "app".
type scratch struct {
	*testing.T
	root string
	env  environ.List
	// probe has doctor start the servers.
	probe bool
	// executable stands for the running mcpform.
	executable string
}

func newScratch(t *testing.T) *scratch {
	root, err := filepath.EvalSymlinks(t.TempDir())
	s := &scratch{T: t, root: root, env: environ.List{"PATH=" + os.Getenv("PATH")}}
	s.must(err)
	s.write("app/.git/HEAD", "")
	s.write("home/.keep", "")
	return s
}

func (s *scratch) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scratch) path(name string) string { return filepath.Join(s.root, filepath.FromSlash(name)) }

// write makes a file. ROOT in its text stands for the machine's folder.
func (s *scratch) write(name, text string) {
	s.Helper()
	s.must(os.MkdirAll(filepath.Dir(s.path(name)), 0o700))
	s.must(os.WriteFile(s.path(name), []byte(strings.ReplaceAll(text, "ROOT", filepath.ToSlash(s.root))), 0o600))
}

func (s *scratch) engine() *reconcile.Engine {
	machine, _ := hosts.Local() // all that could fail is replaced
	machine.OS, machine.Root, machine.Home, machine.Getenv = "linux", s.root, s.path("home"), s.env.Get
	return &reconcile.Engine{Machine: machine, DataDir: s.path("data"), Executable: s.executable}
}

// load makes a manifest in "app" for a project, and in "dotfiles" for the user.
func (s *scratch) load(scope schema.Scope, host, connector string) *schema.Manifest {
	s.Helper()
	name := "dotfiles/mcpform.cue"
	if scope == schema.Project {
		name = "app/mcpform.cue"
	}
	s.write(name, `scope: "`+string(scope)+`", hosts: ["`+host+`"], connectors: db: `+connector)
	m, err := schema.Load([]string{s.path(name)}, schema.Options{Hosts: hosts.IDs()})
	s.must(err)
	return m
}

// apply is [scratch.load] for a manifest whose entries are in the host's file.
func (s *scratch) apply(scope schema.Scope, host, connector string) *schema.Manifest {
	s.Helper()
	m, e := s.load(scope, host, connector), s.engine()
	plan, err := e.Plan(m, reconcile.Options{})
	s.must(err)
	s.must(e.Apply(s.Context(), plan))
	return m
}

// findings runs doctor in a folder, and words its findings of the given kinds as "level check: problem; fix".
func (s *scratch) findings(m *schema.Manifest, dir string, checks ...string) string {
	s.Helper()
	report, err := Run(s.Context(), s.engine(), m, Options{Dir: s.path(dir), Environ: s.env, Probe: s.probe})
	s.must(err)
	var lines []string
	for _, f := range report.Findings {
		if f.Problem == "" || f.Fix == "" {
			s.Errorf("a finding lacks its problem or its fix: %+v", f)
		}
		for _, check := range checks {
			if f.Check == check {
				lines = append(lines, string(f.Level)+" "+f.Check+": "+f.Problem+"; "+f.Fix)
			}
		}
	}
	return strings.Join(lines, "\n")
}

// expect wants one finding that has the pieces of want, which "..." parts. An empty want is no finding.
func (s *scratch) expect(got, want string) {
	s.Helper()
	ok := (got == "") == (want == "") && !strings.Contains(got, "\n")
	for piece := range strings.SplitSeq(want, "...") {
		ok = ok && strings.Contains(got, piece)
	}
	if !ok {
		s.Errorf("got  %s\nwant %s", got, want)
	}
}
