package reconcile

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/mcpform/mcpform/internal/parallel"

	"github.com/mcpform/mcpform/internal/ledger"
)

// childRoot names the rig in which this program is to make one run instead of testing.
const childRoot = "MCPFORM_TEST_RIG"

type childReporter struct{ *log.Logger }

func (childReporter) Helper() {}

// runChild takes a goal, a manifest's folder and the operation to die at. It
// prints each operation first.
func runChild(root string, args []string) error {
	r := &rig{reporter: childReporter{log.Default()}, root: root}
	return r.run(context.Background(), Goal(args[0]), r.load(args[1]), func(step string) error {
		if fmt.Println(step); step == args[2] {
			self, err := os.FindProcess(os.Getpid())
			r.must(err)
			r.must(self.Kill())
			time.Sleep(time.Minute)
		}
		return nil
	})
}

func (r *rig) child(goal Goal, dir, dieAt string) *exec.Cmd {
	self, err := os.Executable()
	r.must(err)
	cmd := exec.Command(self, string(goal), dir, dieAt)
	cmd.Env, cmd.Stderr = append(os.Environ(), childRoot+"="+r.root), os.Stderr
	return cmd
}

// whole checks that each file is as it was or as it should be, and lets the
// hosts' locks go stale without the wait.
func (r *rig) whole(before, after map[string]string) {
	r.Helper()
	now := r.tree()
	for _, tree := range []map[string]string{before, after} {
		for name := range tree {
			if path.Base(name) == ledger.LockName && now[name] != "" {
				// A recovery stores the part of the run that landed, which is neither.
				_, err := ledger.DecodeLock([]byte(r.read(name)))
				r.must(err)
			} else if now[name] != before[name] && now[name] != after[name] {
				r.Fatalf("%s is neither old nor new: %q", name, now[name])
			}
		}
	}
	for _, lock := range []string{claudeFile + ".lock", clineFile + ".lock"} {
		if now[lock] != "" {
			r.age(lock)
		}
	}
}

func TestAKillAtAnyOperationLosesNothing(t *testing.T) {
	eachScene(t, func(t *testing.T, s scene) {
		steps, after := s.rehearse(t)
		for _, step := range steps {
			if strings.HasPrefix(step, "ch") {
				continue // a change of mode or owner leaves the same behind as the write after it
			}
			t.Log(step)
			r, m, pristine := s.set(t)
			before := r.tree()
			out, err := r.child(s.goal, "a", step).Output()
			if err == nil || !strings.Contains(string(out), step) {
				t.Fatalf("the run was not killed: %v\n%s", err, out)
			}
			r.whole(before, after)
			s.recovers(r, m, after, pristine)
		}
	})
}

func TestKillsAtRandomMomentsLoseNothing(t *testing.T) {
	eachScene(t, func(t *testing.T, s scene) {
		steps, after := s.rehearse(t)
		random := rand.New(rand.NewPCG(1, 1))
		for range 4 {
			r, m, pristine := s.set(t)
			before := r.tree()
			// Later kills strike the recovery from the first. A second rollback would be another run.
			for kill := 0; kill == 0 || kill < 3 && s.goal != GoalRollback; kill++ {
				cmd := r.child(s.goal, "a", "")
				out, err := cmd.StdoutPipe()
				r.must(err)
				r.must(cmd.Start())
				for lines, n := bufio.NewScanner(out), random.IntN(len(steps)); n >= 0 && lines.Scan(); n-- {
					t.Log(kill, lines.Text())
				}
				time.Sleep(time.Duration(random.IntN(300)) * time.Microsecond)
				_, _ = cmd.Process.Kill(), cmd.Wait() // it may have finished
				r.whole(before, after)
			}
			s.recovers(r, m, after, pristine)
		}
	})
}

func TestWhatAKilledRunOverwroteCanBeBroughtBack(t *testing.T) {
	r, m, _ := scene{"user", GoalApply}.set(t)
	r.edit(claudeFile, `"1"`, `"by hand"`)
	before := r.tree()
	r.same(true, r.child(GoalApply, "a", "read /"+clineFile+" #1").Run() != nil)
	r.rollback(m, 0)
	r.same(before, r.tree())
}

func TestAnEditAfterAKillIsDriftAndNoConflict(t *testing.T) {
	r := newRig(t)
	m := r.manifest("a", cursor, "db=one")
	r.same(true, r.child(GoalApply, "a", "rename /data/history/user/000001.json #1").Run() != nil)
	r.edit(cursorFile, "one", "two")
	r.same("update db (drift)", r.apply(m))
	runs, err := r.engine().History(m)
	r.must(err)
	r.same(2, len(runs))
}

func TestSixteenProcessesLoseNoEntry(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, s := range samples() {
		r.write(s.file, s.text)
	}
	var dirs []string
	for i := range 16 {
		dirs = append(dirs, fmt.Sprint("m", i))
		r.manifest(dirs[i], `hosts: ["claude-code", "zed", "codex", "goose", "cline"]`, dirs[i]+"=1")
	}
	before := r.tree()
	all := func(goal Goal) {
		r.must(parallel.Each(dirs, func(dir string) error { return r.child(goal, dir, "").Run() }))
	}
	all(GoalApply)
	for _, dir := range dirs {
		r.settled(r.load(dir))
	}
	all(GoalDestroy)
	r.same(before, r.tree())
}
