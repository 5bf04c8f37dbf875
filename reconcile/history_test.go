package reconcile

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"
)

func TestARollbackKeepsLaterUnrelatedEdits(t *testing.T) {
	eachFormat(t, func(r *rig, s sample) {
		m := r.manifest("a", s.head(), "db=1")
		r.apply(m)
		r.edit(s.file, "old", "later")
		r.same("delete db", r.rollback(m, 0))
		r.same(strings.Replace(s.text, "old", "later", 1), r.read(s.file))
		_, err := r.engine().Rollback(m, 0, Options{})
		r.same(true, errors.Is(err, ErrNoHistory))
	})
}

func TestWhatAnApplyOverwroteComesBack(t *testing.T) {
	eachFormat(t, func(r *rig, s sample) {
		m := r.manifest("a", s.head(), "mine=new")
		r.apply(m, "mine")
		r.edit(s.file, "new", "edited")
		edited := r.read(s.file)
		r.apply(m)
		r.apply(r.manifest("a", s.head()))
		r.same("create mine", r.rollback(m, 0))
		r.same("update mine", r.rollback(m, 0))
		r.same(edited, r.read(s.file))

		r.same("conflict mine", actions(r.planned(r.engine().Rollback(m, 0, Options{}))))
		r.rollback(m, 0, "mine")
		r.same(s.text, r.read(s.file))
		r.same("conflict mine", actions(r.plan(m)))
	})
}

func TestADestroyAndARollbackCanBeRolledBack(t *testing.T) {
	eachFormat(t, func(r *rig, s sample) {
		m := r.manifest("a", s.head(), "db=1", "mine=old")
		r.apply(m)
		applied := r.read(s.file)
		r.destroy(m)
		r.same("create db, adopt mine", r.rollback(m, 0))
		r.same(applied, r.read(s.file))
		r.settled(m)
		r.same("delete db, release mine", r.rollback(m, 3))
		r.same(s.text, r.read(s.file))

		runs, err := r.engine().History(m)
		r.must(err)
		r.same(map[int]bool{3: true}, Undone(runs))
	})
}

func TestARollbackMergesTheHostsKeysFromBeforeAndAfter(t *testing.T) {
	r := newRig(t)
	r.write(codexFile, "[mcp_servers.db]\nurl = 'https://db.example'\nscopes = ['read']\nrequired = true\n")
	m := r.manifest("a", `hosts: ["codex"]`, "db=1")
	r.apply(m, "db") // a stdio server cannot have scopes
	r.edit(codexFile, "required = true", "required = false\nsaved = 1")
	r.rollback(m, 0)
	r.holds(codexFile, "https://db.example", "scopes", "required = false", "saved = 1")
}

func TestARollbackGivesAnEntryBackToTheManifestThatHadIt(t *testing.T) {
	r := newRig(t)
	a, b := r.manifest("a", cursor, "db=1"), r.manifest("b", cursor, "db=2")
	before := r.tree()
	r.apply(a)
	r.apply(b, "db")
	r.rollback(b, 0)
	r.settled(a)
	r.destroy(a)
	r.same(before, r.tree())
}

func TestARollbackSparesAnEntryThatAnotherManifestNeeds(t *testing.T) {
	r := newRig(t)
	a, b := r.manifest("a", cursor, "db=1"), r.manifest("b", cursor, "db=1")
	r.apply(a)
	r.apply(b)
	r.same("release db", r.rollback(a, 0))
	r.settled(b)
}

func TestARollbackClaimsNoEntryThatSomeoneMadeSince(t *testing.T) {
	r := newRig(t)
	m := r.manifest("a", cursor, "db=1")
	r.apply(m)
	r.write(cursorFile, "{}")
	r.same("release db", r.destroy(m))
	r.write(cursorFile, `{"mcpServers": {"db": {"command": "mine"}}}`)
	r.rollback(m, 0)
	r.same("conflict db", actions(r.plan(m)))
}

func TestRollbacksGetPastARunWithNothingLeftToUndo(t *testing.T) {
	r := newRig(t)
	m := r.manifest("a", cursor, "db=one")
	r.apply(m)
	r.edit(cursorFile, "one", "two")
	r.apply(m)
	r.edit(cursorFile, "one", "two")
	r.same("", r.rollback(m, 0))
	r.same(1, r.planned(r.engine().Rollback(m, 0, Options{})).Undoes)
}

func TestHistoryIsBounded(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	m := r.manifest("a", cursor, "db=1")
	r.apply(m)
	w, run := r.maker(r.plan(m)).last.ws, r.read("data/history/user/000001.json")
	for n := 2; n <= maxRuns; n++ {
		r.must(os.WriteFile(w.runPath(n), []byte(run), 0o600))
	}
	r.destroy(m)
	numbers, err := w.runNumbers()
	r.must(err)
	r.same([]int{maxRuns + 1, 2}, []int{numbers[0], numbers[len(numbers)-1]})

	r.must(os.Truncate(w.runPath(maxRuns), maxHistoryBytes))
	r.apply(m)
	numbers, err = w.runNumbers()
	r.must(err)
	r.same([]int{maxRuns + 2, maxRuns + 1}, numbers)
}

func TestHistoryIsPrivateAndOutsideTheProject(t *testing.T) {
	needUnix(t)
	r := newRig(t)
	r.write("p/.cursor/mcp.json", `{"mcpServers": {"db": {"command": "swordfish"}}}`)
	r.apply(r.manifest("p", project, "db=1"), "db")
	r.apply(r.manifest("a", cursor, "db=1"))
	for name, text := range r.tree() {
		if strings.Contains(text, "swordfish") {
			t.Errorf("%s holds what was overwritten", name)
		}
	}
	for name := range r.stored() {
		r.same(name+fs.FileMode(0).String(), name+(r.mode("data/"+name)&0o077).String())
	}
	r.must(r.engine().Save(r.plan(r.load("p")), r.path("plan")))
	r.same(fs.FileMode(0o600), r.mode("plan"))
	r.same("*\n", r.read("data/history/user/.gitignore"))
}
