package reconcile

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/render"
	"github.com/mcpform/mcpform/render/edit"
	"github.com/mcpform/mcpform/schema"
	"github.com/mcpform/mcpform/test/corpustest"
)

// drawFile writes a host's file in one of the ways that people save it, or leaves it missing.
func drawFile(t *rapid.T, r *rig, s sample) {
	texts := append([]string{"missing", "", "\n", s.text, s.text, s.text}, map[string][]string{
		"claude-code": {"{}", "{\n}\n", `{"n":9007199254740993,"mcpServers":{"mine":{"command":"x"}}}`, "{\n    \"mcpServers\": {}\n}\n"},
		"zed":         {"// only a comment\n", "{\n  \"n\": 1, // last\n}\n", `{"context_servers": null}`, "{\"context_servers\": {\n  // none\n}}"},
		"codex":       {"# only a comment\n", "[mcp_servers]\n", "mcp_servers = {}\n", "mcp_servers.mine.command = 'x'\n", "mcp_servers = {mine = {command = 'x'}}\n[t]\n"},
		"goose":       {"# only a comment\n", "extensions: {}\n", "extensions:\nn: 1\n", "---\nextensions:\n    mine: {cmd: x}\n"},
	}[s.host]...)
	text := rapid.SampledFrom(texts).Draw(t, "text")
	if text == "missing" {
		return
	}
	if rapid.Bool().Draw(t, "no final newline") {
		text = strings.TrimSuffix(text, "\n")
	}
	text = strings.ReplaceAll(text, "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end"))
	r.write(s.file, rapid.SampledFrom([]string{"", "\ufeff"}).Draw(t, "mark")+text)
}

func drawManifest(t *rapid.T, r *rig, s sample) *schema.Manifest {
	var servers []string
	for _, id := range []string{"a", "b", "c.d", "e"} {
		if arg := rapid.SampledFrom([]string{"", "", "one", "two", `C:\x "y"`, "é: #\n"}).Draw(t, id); arg != "" {
			servers = append(servers, id+"="+arg)
		}
	}
	head := s.head()
	if len(servers) > 0 {
		id, _, _ := strings.Cut(servers[0], "=")
		head += fmt.Sprintf("\nconnectors: %q: hooks: {%s}", id, rapid.SampledFrom([]string{
			"", `PreToolUse: [{decision: "deny"}]`, `PreToolUse: [{command: ["a"]}, {command: ["b"]}], Stop: [{command: ["c"]}]`,
		}).Draw(t, "hooks"))
	}
	return r.manifest("a", head, servers...)
}

// forAll checks a property of a file and a series of manifests, in each format.
func forAll(t *testing.T, property func(r *rig, s sample, series []*schema.Manifest)) {
	t.Parallel()
	for _, s := range samples() {
		t.Run(s.host, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			rapid.Check(t, func(t *rapid.T) {
				r := rigIn(t, dir)
				drawFile(t, r, s)
				var series []*schema.Manifest
				for range rapid.IntRange(1, 3).Draw(t, "applies") {
					series = append(series, drawManifest(t, r, s))
				}
				property(r, s, series)
			})
		})
	}
}

// others returns the entries of a file that no drawn manifest names.
func (r *rig) others(s sample) []edit.Value {
	h, _ := hosts.Find(s.host)
	section, _ := render.NewSection(render.Servers, []*hosts.Host{h})
	data, _ := os.ReadFile(r.path(s.file)) // a missing file has none
	doc, err := edit.Parse(section.Format, data)
	r.must(err)
	mine, err := doc.Get(append(slices.Clone(section.Container.Path), "mine")...)
	r.must(err)
	n, err := doc.Get("n")
	r.must(err)
	return []edit.Value{mine, n}
}

func TestAppliesSettleAndSpareOthersAndDestroyGivesBackTheBytes(t *testing.T) {
	forAll(t, func(r *rig, s sample, series []*schema.Manifest) {
		before, others := r.tree(), r.others(s)
		for _, m := range series {
			r.carryOut(r.diffsHold(r.plan(m)), nil)
			r.settled(m)
			r.same(others, r.others(s))
		}
		r.destroy(series[0])
		r.same(before, r.tree())
	})
}

func TestRollbacksRetraceEveryRunToTheByte(t *testing.T) {
	forAll(t, func(r *rig, _ sample, series []*schema.Manifest) {
		var trees []map[string]string
		for i := range len(series) + 1 {
			before, goal := r.tree(), GoalApply
			if i == len(series) {
				goal = GoalDestroy
			}
			if r.carryOut(planFor(r.engine(), goal, series[i%len(series)])) != "" {
				trees = append(trees, before)
			}
		}
		for _, tree := range slices.Backward(trees) {
			r.rollback(series[0], 0)
			r.same(tree, r.tree())
		}
	})
}

// patch applies a unified diff strictly: its numbers and its context must be right.
func (r *rig) patch(text string, diff []string) string {
	old := slices.Collect(strings.Lines(text))
	var out []string
	at, leftA, leftB := 0, 0, 0
	for i, line := range diff {
		body := line[1:] + "\n"
		if i+1 < len(diff) && diff[i+1][0] == '\\' {
			body = line[1:]
		}
		if line[0] == '@' {
			r.same([]int{0, 0}, []int{leftA, leftB})
			var a, b int
			_, err := fmt.Sscanf(line, "@@ -%d,%d +%d,%d @@", &a, &leftA, &b, &leftB)
			r.must(err)
			a -= min(leftA, 1)
			out, at = append(out, old[at:a]...), a
			r.same(len(out), b-min(leftB, 1))
		}
		if line[0] == ' ' || line[0] == '-' {
			r.same(old[at], body)
			at, leftA = at+1, leftA-1
		}
		if line[0] == ' ' || line[0] == '+' {
			out, leftB = append(out, body), leftB-1
		}
	}
	r.same([]int{0, 0}, []int{leftA, leftB})
	return strings.Join(append(out, old[at:]...), "")
}

// diffsHold checks that each diff of a plan turns the old text into the new, both as masked.
func (r *rig) diffsHold(plan *Plan) *Plan {
	empty, err := edit.Parse(edit.JSON, nil)
	r.must(err)
	for _, e := range plan.Edits {
		if string(e.Before.Bytes()) == "\ufeff" || string(e.After.Bytes()) == "\ufeff" {
			continue // its one line is shown as no text at all
		}
		// To remove a whole document shows every line of it.
		masked := func(doc *edit.Document) string {
			var text string
			for _, line := range DiffLines(Edit{Before: doc, After: empty, Sections: e.Sections}) {
				switch line[0] {
				case '-':
					text += line[1:] + "\n"
				case '\\':
					text = strings.TrimSuffix(text, "\n")
				}
			}
			return text
		}
		r.same(masked(e.After), r.patch(masked(e.Before), DiffLines(e)))
	}
	return plan
}

func TestTheDiffOfAnyTwoTextsIsCorrect(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := &rig{reporter: t}
		draw := func(lines []string) (string, *edit.Document) {
			text := "a = [\n" + strings.Join(lines, "") + "]" + rapid.SampledFrom([]string{"", "\n"}).Draw(t, "end")
			doc, err := edit.Parse(edit.TOML, []byte(text))
			r.must(err)
			return text, doc
		}
		line := rapid.SampledFrom([]string{"1,\n", "1,\n", "2,\n", "12,\n", "\n"})
		lines := rapid.SliceOfN(line, 40, 90).Draw(t, "lines")
		a, before := draw(lines)
		for range 4 {
			i := rapid.IntRange(0, len(lines)-2).Draw(t, "at")
			lines = slices.Replace(lines, i, i+rapid.IntRange(0, 2).Draw(t, "cut"), rapid.SliceOfN(line, 0, 2).Draw(t, "new")...)
		}
		b, after := draw(lines)
		r.same(b, r.patch(a, DiffLines(Edit{Before: before, After: after})))
	})
}

func TestRealFilesSurviveApplyAndDestroy(t *testing.T) {
	corpustest.Each(t, func(t *testing.T, host, _, text string) {
		r := newRig(t)
		r.write("a/config", text)
		head := fmt.Sprintf(`hosts: [%q], paths: %[1]q: "config"`, host)
		m := r.manifest("a", head, "ours=1", "also-ours=2")
		r.apply(m)
		r.settled(m)
		r.destroy(m)
		r.same(text, r.read("a/config"))

		for _, theirs := range r.plan(m).Unmanaged {
			plan, err := r.engine().Plan(r.manifest("a", head, theirs.Name+"=1"), Options{Adopt: []string{theirs.Name}})
			if err != nil {
				r.fails(err, "duplicate key")
				continue
			}
			if r.carryOut(r.diffsHold(plan), nil) != "" {
				r.settled(r.load("a"))
				r.rollback(m, 0)
			}
			r.same(text, r.read("a/config"))
		}
	})
}
