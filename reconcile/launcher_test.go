package reconcile

import (
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

const wrapped = cursor + `, connectors: db: server: {transport: "stdio", command: "run"}`

// release returns an engine whose own binary holds just its version.
func (r *rig) release(version string) *Engine {
	r.write("releases/"+version, version)
	e := r.engine()
	e.Executable, e.Version = r.path("releases/"+version), version
	return e
}

func TestTheLauncherIsRefreshedAndNeverDowngraded(t *testing.T) {
	needUnix(t)
	r := newRig(t)
	r.carryOut(r.release("v1.0.0").Plan(r.manifest("a", cursor, "plain=1"), Options{}))
	r.same("", r.stored()["bin"])

	m := r.manifest("a", wrapped)
	for _, step := range [][2]string{{"(devel)", "(devel)"}, {"v1.9.0", "v1.9.0"}, {"1.10.0", "1.10.0"}, {"1.9.1", "1.10.0"}, {"(devel)", "1.10.0"}} {
		r.carryOut(r.release(step[0]).Plan(m, Options{}))
		r.same("-rwxr-xr-x "+step[1], r.stored()["bin/mcpform"])
	}
	r.must(os.Remove(r.path("data/bin/mcpform")))
	r.carryOut(r.release("v1.0.0").Plan(m, Options{}))
	r.same("v1.0.0", r.read("data/bin/mcpform"))
}

func TestAFailedRefreshLeavesAWholeLauncherThatIsNotDowngraded(t *testing.T) {
	r := newRig(t)
	m := r.manifest("a", wrapped)
	for failing := 1; ; failing++ {
		r.must(os.RemoveAll(r.path("data/bin")))
		r.carryOut(r.release("v1.0.0").Plan(m, Options{}))
		e, n := r.release("v3.0.0"), 0
		e.disk.Before = func(string, string) error { n++; return map[int]error{failing: syscall.ENOSPC}[n] }
		if e.Apply(t.Context(), r.plan(m)) == nil {
			return
		}
		r.same("v1.0.0", r.read("data/bin/mcpform"))
		r.carryOut(r.release("v3.0.0").Plan(m, Options{}))
		r.carryOut(r.release("v2.0.0").Plan(m, Options{}))
		r.same("v3.0.0", r.read("data/bin/mcpform"))
		for name := range r.stored() {
			r.same(false, strings.Contains(name, ".mcpform-"))
		}
	}
}

func TestASecondApplyChangesNoByteOrTimeAnywhere(t *testing.T) {
	r := newRig(t)
	e := r.release("v1.0.0")
	for _, head := range []string{wrapped, project} {
		m := r.manifest("a", head, "web=1")
		r.carryOut(e.Plan(m, Options{}))
		times := func(age bool) map[string]time.Time {
			times := map[string]time.Time{}
			r.must(fs.WalkDir(os.DirFS(r.root), ".", func(name string, _ fs.DirEntry, _ error) error {
				if age {
					r.age(name)
				}
				info, err := os.Stat(r.path(name))
				if err == nil {
					times[name] = info.ModTime()
				}
				return err
			}))
			return times
		}
		before, tree, stored := times(true), r.tree(), r.stored()
		r.carryOut(e.Plan(m, Options{}))
		r.same([]any{before, tree, stored}, []any{times(false), r.tree(), r.stored()})
	}
}

func TestALauncherThatLostItsModeGetsItBack(t *testing.T) {
	needUnix(t)
	r := newRig(t)
	r.write("new", "a later build")
	r.write("old", "a build")
	e := r.engine()
	e.Executable, e.Version = r.path("new"), "2.0.0"
	r.must(e.launcher().Install(e.disk))
	r.must(os.Chmod(e.LauncherPath(), 0o644))
	e.Executable, e.Version = r.path("old"), "1.0.0"
	r.must(e.launcher().Install(e.disk))
	r.same("-rwxr-xr-x a later build", r.mode("data/bin/mcpform").String()+" "+r.read("data/bin/mcpform"))
}
