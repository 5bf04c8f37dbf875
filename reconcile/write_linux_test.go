package reconcile

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mcpform/mcpform/internal/safefile"
)

const (
	accessACL  = "system.posix_acl_access"
	defaultACL = "system.posix_acl_default"
)

// aclFor encodes an ACL that lets the owner and one more user read and write, and nobody else.
func aclFor(user uint32) string {
	type entry struct {
		Tag, Rights uint16
		ID          uint32
	}
	const anyone = ^uint32(0)
	entries := []entry{{0x01, 6, anyone}, {0x02, 6, user}, {0x04, 0, anyone}, {0x10, 6, anyone}, {0x20, 0, anyone}}
	acl, _ := binary.Append([]byte{2, 0, 0, 0}, binary.LittleEndian, entries)
	return string(acl)
}

func (r *rig) setAttr(name, attr, value string) {
	r.Helper()
	r.must(unix.Setxattr(r.path(name), attr, []byte(value), 0))
}

// readers returns the mode of Cursor's file and the attributes that these tests set, as the kernel has them.
func (r *rig) readers() map[string]string {
	r.Helper()
	found := map[string]string{"mode": r.mode(cursorFile).String()}
	for _, attr := range []string{accessACL, "user.note", "user.empty"} {
		buf := make([]byte, 256)
		n, err := unix.Getxattr(r.path(cursorFile), attr, buf)
		if !errors.Is(err, unix.ENODATA) {
			r.must(err)
			found[attr] = string(buf[:n])
		}
	}
	return found
}

func TestARewrittenFileKeepsExactlyItsReaders(t *testing.T) {
	for name, arrange := range map[string]func(r *rig){
		"an ACL":           func(r *rig) { r.setAttr(cursorFile, accessACL, aclFor(2000)) },
		"attributes":       func(r *rig) { r.setAttr(cursorFile, "user.note", "x\x00y"); r.setAttr(cursorFile, "user.empty", "") },
		"the folder's ACL": func(r *rig) { r.setAttr("home/.cursor", defaultACL, aclFor(3000)) },
		"both ACLs": func(r *rig) {
			r.setAttr(cursorFile, accessACL, aclFor(2000))
			r.setAttr("home/.cursor", defaultACL, aclFor(3000))
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.write(cursorFile, "{}")
			r.must(os.Chmod(r.path(cursorFile), 0o640))
			arrange(r)
			m, want := r.manifest("a", cursor, "db=1"), r.readers()
			for _, rewrite := range []func(){
				func() {
					r.fails(r.run(t.Context(), GoalApply, m, failAt("rename /data/state.json #1")), "nothing was changed")
				},
				func() { r.same("create db", r.apply(m)) },
				func() { r.same("delete db", r.destroy(m)) },
				func() { r.same("create db", r.rollback(m, 0)) },
				func() { r.must(safefile.Replace(r.path(cursorFile), []byte("{ }"))) },
			} {
				rewrite()
				r.same(want, r.readers())
			}
		})
	}
}

func failAt(failing string) func(string) error {
	return func(step string) error { return map[string]error{failing: syscall.EIO}[step] }
}

// during runs do once, just before an operation.
func during(at string, do func()) func(string) error {
	return func(step string) error {
		if step == at {
			do()
		}
		return nil
	}
}

func TestUndoingARemovalBringsBackTheReaders(t *testing.T) {
	r := newRig(t)
	m := r.manifest("a", cursor, "db=1")
	r.apply(m)
	r.setAttr(cursorFile, accessACL, aclFor(2000))
	want := r.readers()
	r.fails(r.run(t.Context(), GoalDestroy, m, failAt("remove /data/state.json #1")), "nothing was changed")
	r.same(want, r.readers())
}

func TestAReaderWhoIsRemovedDuringARunStaysOut(t *testing.T) {
	r := newRig(t)
	r.write(cursorFile, "{}")
	r.setAttr(cursorFile, accessACL, aclFor(2000))
	change := during("read /"+cursorFile+" #1", func() { r.setAttr(cursorFile, accessACL, aclFor(3000)) })
	r.must(r.run(t.Context(), GoalApply, r.manifest("a", cursor, "db=1"), change))
	r.same(aclFor(3000), r.readers()[accessACL])
}

func TestAttributesThatCannotBeCopiedStopTheRun(t *testing.T) {
	r := newRig(t)
	r.write(cursorFile, "{}")
	m := r.manifest("a", cursor, "db=1")
	before := r.tree()
	r.fails(r.run(t.Context(), GoalApply, m, func(step string) error {
		return map[bool]error{true: syscall.EPERM}[strings.HasPrefix(step, "chattr /home")]
	}), "same readers and attributes")
	r.same(before, r.tree())
}

func TestAHardLinkIsNeverParted(t *testing.T) {
	r := newRig(t)
	const head, wayOut = `hosts: ["codex", "cursor"]`, "symbolic link"
	m := r.manifest("a", head, "db=1")
	r.apply(m)
	link := func() { r.must(os.Link(r.path(cursorFile), r.path("twin"))) }
	link()
	r.settled(m)
	changed := r.manifest("a", head, "db=2")
	before := r.tree()

	r.same(1, len(r.plan(changed).Warnings))
	r.fails(r.engine().Apply(t.Context(), r.plan(changed)), wayOut)
	r.fails(r.engine().Apply(t.Context(), r.planned(r.engine().Destroy(m, Options{}))), wayOut)
	r.fails(safefile.Replace(r.path("twin"), nil), wayOut)
	for _, goal := range []Goal{GoalApply, GoalDestroy} {
		r.must(os.Remove(r.path("twin")))
		r.fails(r.run(t.Context(), goal, changed, during("read /"+cursorFile+" #1", link)), wayOut)
	}
	r.same(before, r.tree())

	r.must(os.Remove(r.path("twin")))
	r.link("twin", r.path(cursorFile))
	r.apply(changed)
	r.holds("twin", `"2"`)
}

func TestWhatAHostWritesInTheInstantBeforeTheRenameIsKept(t *testing.T) {
	const theirs = `"theme": "dark"`
	for _, goal := range []Goal{GoalApply, GoalDestroy} {
		for _, start := range []string{"no file", "our file"} {
			for _, inPlace := range []bool{true, false} {
				r := newRig(t)
				text := "{" + theirs + "}"
				if start == "our file" {
					r.apply(r.manifest("a", cursor, "db=1"))
					text = strings.Replace(r.read(cursorFile), "{", "{"+theirs+",", 1)
				} else if goal == GoalDestroy {
					continue
				}
				m := r.manifest("a", cursor, "db=2")
				op := map[Goal]string{GoalApply: "rename", GoalDestroy: "remove"}[goal]
				r.must(r.run(t.Context(), goal, m, during(op+" /"+cursorFile+" #1", func() {
					if inPlace {
						r.write(cursorFile, text)
						return
					}
					r.write("next", text)
					r.move("next", cursorFile)
				})))
				r.holds(cursorFile, theirs)
				r.same(goal == GoalApply, strings.Contains(r.read(cursorFile), `"db"`))
				r.same(0, len(r.planned(planFor(r.engine(), goal, m)).Changes))
				files, err := os.ReadDir(r.path("home/.cursor"))
				r.must(err)
				r.same(1, len(files))
			}
		}
	}
}

func TestRunsWithDifferentDataFoldersTakeTurns(t *testing.T) {
	for _, head := range []string{cursor, project} {
		r := newRig(t)
		m := r.manifest("a", head, "db=1")
		other := r.engine()
		other.DataDir, other.LockTimeout = r.path("other"), time.Nanosecond
		plan := r.planned(other.Plan(m, Options{}))
		var err error
		r.must(r.run(t.Context(), GoalApply, m, func(step string) error {
			if strings.HasPrefix(step, "read ") {
				err = other.Apply(t.Context(), plan)
			}
			return nil
		}))
		r.fails(err, "another program has held")
	}
}

// owners lists the users who own anything under a folder.
func (r *rig) owners(dir string) map[int]bool {
	r.Helper()
	owners := map[int]bool{}
	r.must(fs.WalkDir(os.DirFS(r.path(dir)), ".", func(name string, _ fs.DirEntry, err error) error {
		var stat syscall.Stat_t
		err = errors.Join(err, syscall.Lstat(r.path(dir+"/"+name), &stat))
		owners[int(stat.Uid)] = true
		return err
	}))
	return owners
}

func TestRootInItsOwnHomeWritesACheckoutForItsOwner(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root makes files for others")
	}
	r := newRig(t)
	m := r.manifest("p", project, "db=1")
	r.must(errors.Join(os.Chown(r.path("p"), 1234, 5678), os.Chown(r.path("p/mcpform.cue"), 1234, 5678)))
	r.apply(m)
	r.holds("p/.cursor/mcp.json", `"db"`)
	r.same(map[int]bool{1234: true}, r.owners("p"))
	r.same(map[int]bool{0: true}, r.owners("data"))
}

func TestABackupMadeOfHardLinksBlocksNothing(t *testing.T) {
	r := newRig(t)
	r.apply(r.manifest("a", cursor, "db=1"))
	r.must(os.Link(r.path("data/state.json"), r.path("backup")))
	r.same("create web", r.apply(r.manifest("a", cursor, "db=1", "web=1")))
	r.lacks("backup", `"web"`)
}
