package reconcile

import "testing"

// withOldLock applies a project, and leaves its lock file as version 1 has it.
func withOldLock(t *testing.T, head string, servers ...string) *rig {
	r := newRig(t)
	r.apply(r.manifest("a", head, servers...))
	r.edit("a/mcpform.lock", "version 2\nsource mcpform.cue\n", "version 1\n")
	return r
}

func TestAnOldLockIsNotPrunedOnAGuess(t *testing.T) {
	r := withOldLock(t, project, "db=1", "web=1")
	_, err := r.engine().Plan(r.manifest("a", project, "other=1"), Options{})
	r.fails(err, "none of its connectors")
	r.same("delete web", actions(r.plan(r.manifest("a", project, "db=1"))))

	const tagged = project + "\n" + `_profile: *"home" | "work" @tag(profile)`
	r.same("create new", actions(r.plan(r.manifest("a", tagged, "db=1", "web=1", "new=1"))))
	m := r.manifest("a", tagged, "db=1")
	_, err = r.engine().Plan(m, Options{})
	r.fails(err, "-t profile")
	r.planned(r.engine().Plan(m, Options{SameManifest: true}))
	m.Tags = []string{"profile=home"}
	r.same("delete web", r.apply(m))
}
