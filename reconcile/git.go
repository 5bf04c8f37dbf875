package reconcile

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpform/mcpform/internal/ledger"
	"github.com/mcpform/mcpform/schema"
)

// workTreeOf returns the root of the git work tree that a folder is in, or nothing.
func workTreeOf(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

func inWorkTree(file string) bool { return workTreeOf(filepath.Dir(file)) != "" }

// ignoredByGit returns those of a project's files that would not be committed.
func (w *workspace) ignoredByGit(outputs []*output) []string {
	if w.scope != schema.Project {
		return nil
	}
	names := []string{ledger.LockName}
	for _, o := range outputs {
		names = slices.AppendSeq(append(names, o.name), maps.Values(o.hookFiles))
	}
	names = ledger.SortedSet(names)
	if !inWorkTree(w.path(names[0])) {
		return nil
	}
	// A repository's own config could have git run a program as its file monitor.
	git := exec.Command("git", "-c", "core.fsmonitor=false", "check-ignore", "--stdin", "-z")
	git.Dir, git.Stdin = w.root, strings.NewReader(strings.Join(names, "\x00"))
	out, _ := git.Output() // it fails if none is ignored, and without git nothing gets committed
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
}
