package reconcile

import (
	"strings"
	"testing"
)

func TestADiffPassesOverWhatLiesBetweenDistantChanges(t *testing.T) {
	const head = `hosts: ["gemini-cli"]` + "\n" + `connectors: a: hooks: PreToolUse: [{decision: "deny"}]`
	const maxDiffLines = 500_000 // from here on, lines are no longer matched
	for _, lines := range []int{150, 300, maxDiffLines} {
		r := newRig(t)
		r.write("home/.gemini/settings.json", "\ufeff{\"hooks\": {},\n\"z\": [\n"+strings.Repeat("0,\n", lines)+"0],\n\"mcpServers\": {}}\n")
		m := r.manifest("a", head, "a=1")
		for _, goal := range []Goal{GoalApply, GoalDestroy, GoalRollback} {
			plan := r.planned(planFor(r.engine(), goal, m))
			if shown := len(DiffLines(plan.Edits[0])); shown > 60 {
				t.Fatalf("%s shows %d lines", goal, shown)
			}
			if lines < maxDiffLines {
				r.diffsHold(plan)
			}
			r.carryOut(plan, nil)
		}
	}
}
