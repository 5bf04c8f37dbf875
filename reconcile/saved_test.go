package reconcile

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

func (r *rig) saved(name string) (*Plan, error) { return r.engine().Load(r.path(name)) }

func TestASavedPlanDoesWhatWasShownDespiteChurn(t *testing.T) {
	eachFormat(t, func(r *rig, s sample) {
		r.apply(r.manifest("a", s.head(), "db=one", "gone=1"))
		m := r.manifest("a", s.head(), "db=two", "web=1")
		plan := r.plan(m)
		r.must(r.engine().Save(plan, r.path("plan")))
		r.same(shown(plan), shown(r.planned(r.saved("plan"))))

		r.manifest("a", s.head(), "unrelated=1")
		r.edit(s.file, "old", "later")
		r.apply(r.manifest("b", s.head(), "other=1"))
		r.same("update db, create web, delete gone", r.carryOut(r.saved("plan")))
		r.settled(m)
		r.holds(s.file, "later", "other")
	})
}

func TestASavedPlanIsRefusedOnceWhatItRestsOnHasMoved(t *testing.T) {
	for name, move := range map[string]func(r *rig){
		"the entry is edited":         func(r *rig) { r.edit(cursorFile, "one", "edited") },
		"the entry is removed":        func(r *rig) { r.write(cursorFile, "{}") },
		"a new name is taken":         func(r *rig) { r.edit(cursorFile, `"db"`, `"web": {}, "db"`) },
		"another manifest shares it":  func(r *rig) { r.apply(r.manifest("b", cursor, "db=one")) },
		"it has been applied":         func(r *rig) { r.carryOut(r.saved("plan")) },
		"it is for other state":       func(r *rig) { r.edit("plan", `"dataDir": "`, `"dataDir": "x`) },
		"someone has edited the plan": func(r *rig) { r.edit("plan", `"two"`, `"three"`) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.apply(r.manifest("a", cursor, "db=one"))
			r.must(r.engine().Save(r.plan(r.manifest("a", cursor, "db=two", "web=1")), r.path("plan")))
			move(r)
			_, err := r.saved("plan")
			r.fails(err, "plan again")
		})
	}
}

func TestASavedPlanDoesNotRemakeAProjectThatHasMoved(t *testing.T) {
	r := newRig(t)
	r.must(r.engine().Save(r.plan(r.manifest("p", project, "db=1")), r.path("plan")))
	r.move("p", "q")
	_, err := r.saved("plan")
	r.same(true, errors.Is(err, ErrStale))
}

func TestSavingAPlanOverwritesOnlyAPlan(t *testing.T) {
	r := newRig(t)
	plan := r.plan(r.manifest("a", cursor, "db=1"))
	r.must(errors.Join(r.engine().Save(plan, r.path("plan")), r.engine().Save(plan, r.path("plan"))))
	r.fails(r.engine().Save(plan, r.path("a/mcpform.cue")), "is not a saved plan")
	_, err := r.saved("a/mcpform.cue")
	r.fails(err, "to name a manifest, use -f")
}

// version1 lays out a machine as the first release left it. Never regenerate it.
func version1(t *testing.T) *rig {
	needUnix(t)
	r := newRig(t)
	archive, err := txtar.ParseFile("testdata/version1.txtar")
	r.must(err)
	for _, f := range archive.Files {
		r.write(f.Name, strings.ReplaceAll(string(f.Data), "/ROOT", r.root))
	}
	return r
}

func TestFilesOfTheFirstFormatVersionStillOpen(t *testing.T) {
	r := version1(t)
	for _, dir := range []string{"a", "p"} {
		r.settled(r.load(dir))
	}
	r.same("delete db", r.destroy(r.load("p")))
	r.same("", r.tree()["p/.cursor"])
	r.same("create web", r.carryOut(r.saved("plan")))
	r.rollback(r.load("a"), 0)
	r.rollback(r.load("a"), 0)
	r.same(samples()[2].text, r.read(codexFile))
}

func TestANewerFormatVersionIsRefused(t *testing.T) {
	const run = "data/history/user/000001.json"
	for name, open := range map[string]func(r *rig) (*Plan, error){
		"data/state.json":                func(r *rig) (*Plan, error) { return r.engine().Plan(r.load("a"), Options{}) },
		"data/history/user/journal.json": func(r *rig) (*Plan, error) { return r.engine().Plan(r.load("a"), Options{}) },
		run:                              func(r *rig) (*Plan, error) { return r.engine().Rollback(r.load("a"), 0, Options{}) },
		"plan":                           func(r *rig) (*Plan, error) { return r.saved("plan") },
		"p/mcpform.lock":                 func(r *rig) (*Plan, error) { return r.engine().Plan(r.load("p"), Options{}) },
	} {
		r := version1(t)
		r.write(name, `{"owners": 1, "goal": [], "formatVersion": 9}`)
		if strings.HasSuffix(name, ".lock") {
			r.write(name, "version 9\nanother kind of line\n")
		}
		_, err := open(r)
		r.fails(err, name)
		r.fails(err, "format version 9, and this mcpform reads up to ")
		r.fails(err, "; upgrade mcpform")
	}
}

func TestAPlanIsPlainData(t *testing.T) {
	for _, head := range []string{cursor, project} {
		r := newRig(t)
		decoded := func(plan *Plan, err error) *Plan {
			r.must(err)
			data, err := json.Marshal(plan)
			r.must(err)
			var twin Plan
			r.must(json.Unmarshal(data, &twin))
			r.same([]bool{plan.InSync(), plan.ChangesLock()}, []bool{twin.InSync(), twin.ChangesLock()})
			return &twin
		}
		m := r.manifest("a", head, "db=1", "web=1")
		r.same("create db, create web", r.carryOut(decoded(r.plan(m), nil), nil))
		r.same(true, decoded(r.plan(m), nil).InSync())

		// What a caller takes out of a plan does not happen.
		m = r.manifest("a", head, "db=2", "web=2")
		plan := r.plan(m)
		plan.Changes = slices.DeleteFunc(plan.Changes, func(c Change) bool { return c.Name == "db" })
		r.carryOut(plan, nil)
		r.same("update db", actions(r.plan(m)))

		// A rollback's JSON lacks the entries that it brings back.
		r.fails(r.engine().Apply(t.Context(), decoded(r.engine().Rollback(m, 0, Options{}))), "plan again")
	}
}
