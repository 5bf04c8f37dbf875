package reconcile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpform/mcpform/hosts"
)

// A destroy takes away the keys and files that were made for its entries. Their
// order, and what a host has done to them since, must come back too.
func TestARollbackOfADestroyGivesBackEveryHostsBytes(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var ids []string
	for _, id := range hosts.IDs() {
		if h, _ := hosts.Find(id); h.Hooks != nil {
			ids = append(ids, fmt.Sprintf("%q", id))
		}
	}
	head := "hosts: [" + strings.Join(ids, ", ") + `, "goose", "zed"]` + "\nconnectors: a: hooks: {%s}"
	hooks := rapid.SampledFrom([]string{
		"", `PreToolUse: [{decision: "deny"}]`, `Stop: [{command: ["c"]}]`, `PreToolUse: [{command: ["a"]}], Stop: [{command: ["c"]}]`,
	})
	rapid.Check(t, func(t *rapid.T) {
		r := rigIn(t, dir)
		for range rapid.IntRange(1, 2).Draw(t, "applies") {
			r.apply(r.manifest("a", fmt.Sprintf(head, hooks.Draw(t, "hooks")), "a=1"))
		}
		if rapid.Bool().Draw(t, "hosts save their files") {
			r.saveAsAHost()
		}
		m, before := r.load("a"), r.tree()
		r.destroy(m)
		destroyed := r.tree()
		r.rollback(m, 0)
		r.same(before, r.tree())

		runs, err := r.engine().History(m)
		r.must(err)
		r.rollback(m, len(runs))
		r.same(destroyed, r.tree())
	})
}

// saveAsAHost gives each JSON file in the home another layout, and no final line break.
func (r *rig) saveAsAHost() {
	for name, kind := range r.tree() {
		if kind == "folder" || !strings.HasSuffix(name, ".json") {
			continue
		}
		var text bytes.Buffer
		r.must(json.Indent(&text, []byte(strings.TrimSpace(r.read(name))), "", "\t"))
		r.must(os.WriteFile(r.path(name), text.Bytes(), 0o600))
	}
}
