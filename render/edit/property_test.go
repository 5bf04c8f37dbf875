package edit_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpform/mcpform/render/edit"
	"github.com/mcpform/mcpform/test/seedtest"
)

func TestMain(m *testing.M) {
	seedtest.Fix()
	// This is only a default: the command line is parsed afterwards.
	if err := flag.Set("rapid.checks", "300"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func pick[T any](t *rapid.T, from ...T) T { return rapid.SampledFrom(from).Draw(t, "pick") }

func upTo(t *rapid.T, n int) int { return rapid.IntRange(0, n).Draw(t, "count") }

func drawValue(t *rapid.T, depth int) edit.Value {
	switch kind := upTo(t, min(5, 3+2*depth)); kind {
	case 0:
		return edit.Str(rapid.StringN(0, 6, -1).Draw(t, "text"))
	case 1:
		return edit.Str(pick(t, "a", "b", "no", "1", "", "a: b", "# c", "// c", "-", "x\ny", strings.Repeat("long", 30)))
	case 2:
		return edit.Num(pick(t, 0, 1, -2.5, 30))
	case 3:
		return edit.Boolean(pick(t, true, false))
	case 4:
		v := edit.Value{Kind: edit.List}
		for range upTo(t, 3) {
			v.Items = append(v.Items, drawValue(t, depth-1))
		}
		return v
	}
	return drawChange(t, edit.Value{Kind: edit.Object}, depth-1)
}

// drawChange sets or drops some fields of v.
func drawChange(t *rapid.T, v edit.Value, depth int) edit.Value {
	for range upTo(t, 3) {
		path := pick(t, []string{"cmd"}, []string{"args"}, []string{"env"}, []string{"env", "A"}, []string{"env", "B"},
			[]string{"a.b c"}, []string{"tools", "t", "mode"}, []string{""})
		var to edit.Value
		if upTo(t, 3) > 0 {
			to = drawValue(t, depth)
		}
		v = v.With(path, to)
	}
	return v
}

func drawEntry(t *rapid.T, c edit.Container, name string, from edit.Value) edit.Op {
	from.Kind = edit.Object
	v := drawChange(t, from, 2)
	if c.NameOf != nil {
		v = v.With([]string{"name"}, edit.Str(name))
	}
	return edit.Op{Container: c, Name: name, Value: v}
}

// forEachFormat checks a property on files whose entries are in c.
func forEachFormat(t *testing.T, property func(t *rapid.T, f file, c edit.Container)) {
	t.Helper()
	for _, format := range formats {
		t.Run(string(format), rapid.MakeCheck(func(t *rapid.T) {
			c := pick(t, servers, list)
			property(t, drawFile(t, format, c.NameOf != nil), c)
		}))
	}
}

// drawOps adds, changes and removes entries, each at most once.
func drawOps(t *rapid.T, f file, c edit.Container) []edit.Op {
	var ops []edit.Op
	for _, entry := range append(f.entries(t, c), edit.Entry{Name: "new"}, edit.Entry{Name: "new.2"}) {
		switch upTo(t, 2) {
		case 1:
			ops = append(ops, edit.Op{Container: c, Name: entry.Name})
		case 2:
			ops = append(ops, drawEntry(t, c, entry.Name, entry.Value))
		}
	}
	return rapid.Permutation(ops).Draw(t, "ops")
}

func TestAddingThenRemovingInAnyOrderGivesBackTheBytes(t *testing.T) {
	forEachFormat(t, func(t *rapid.T, original file, c edit.Container) {
		other := hooks
		other.Path = []string{"hooks", "Start"}
		f, containers := original, []edit.Container{c, c, c, hooks, hooks, other}
		for range 1 + upTo(t, 4) {
			var ops []edit.Op
			for range 1 + upTo(t, 3) {
				i := upTo(t, len(containers)-1)
				op := drawEntry(t, containers[i], fmt.Sprint("ours", i), edit.Value{})
				if upTo(t, 2) == 0 {
					op.Value = edit.Value{}
				}
				ops = append(ops, op)
			}
			f = f.apply(t, ops...)
		}
		for _, i := range rapid.Permutation([]int{0, 1, 2, 3, 4, 5}).Draw(t, "order") {
			f = f.apply(t, set(containers[i], fmt.Sprint("ours", i), ""))
		}
		if f.want(t, "after removing all", original.text); f.scaffold != "" {
			t.Fatalf("scaffold %q remains", f.scaffold)
		}
	})
}

func TestApplyingTwiceChangesNothing(t *testing.T) {
	forEachFormat(t, func(t *rapid.T, f file, c edit.Container) {
		ops := drawOps(t, f, c)
		once := f.apply(t, ops...)
		if twice := once.apply(t, ops...); twice != once {
			t.Fatalf("first %+v\nthen %+v", once, twice)
		}
	})
}

func TestOthersEntriesAndCommentsAreUnchanged(t *testing.T) {
	forEachFormat(t, func(t *rapid.T, f file, c edit.Container) {
		ops := drawOps(t, f, c)
		after := f.apply(t, ops...)
		before, now := f.parse(t), after.parse(t)
		for _, entry := range f.entries(t, c) {
			if slices.ContainsFunc(ops, func(op edit.Op) bool { return op.Name == entry.Name }) {
				continue
			}
			if a, b := entryText(t, before, c, entry.Name), entryText(t, now, c, entry.Name); a != b {
				t.Fatalf("%s was %q and is %q", entry.Name, a, b)
			}
		}
		if a, b := strings.Count(f.text, "around"), strings.Count(after.text, "around"); a != b {
			t.Fatalf("a comment is lost:\n%s\n--- now\n%s", f.text, after.text)
		}
	})
}

func entryText(t tester, d *edit.Document, c edit.Container, name string) string {
	t.Helper()
	snapshot, err := d.Snapshot(c, name)
	if err != nil || snapshot == nil {
		t.Fatalf("Snapshot(%s): %v, %v", name, snapshot, err)
	}
	var lines []string
	for _, piece := range snapshot.Pieces {
		lines = append(lines, strings.FieldsFunc(string(piece.Text), func(r rune) bool { return r == '\r' || r == '\n' })...)
	}
	return strings.Join(lines, "\n")
}

// drawSpreadOps also adds and removes entries under other root keys, which the file may lack.
func drawSpreadOps(t *rapid.T, f file, c edit.Container) []edit.Op {
	ops, start := drawOps(t, f, c), hooks
	start.Path = []string{"hooks", "Start"}
	for _, other := range []edit.Container{hooks, start, {Path: []string{"x"}}, {Path: []string{"y", "deep", "er"}}} {
		switch upTo(t, 2) {
		case 1:
			ops = append(ops, edit.Op{Container: other, Name: "ours"})
		case 2:
			ops = append(ops, drawEntry(t, other, "ours", edit.Value{}))
		}
	}
	return rapid.Permutation(ops).Draw(t, "ops")
}

func TestRestoringABatchGivesBackTheBytes(t *testing.T) {
	forEachFormat(t, func(t *rapid.T, f file, c edit.Container) {
		for round := range 4 { // after the first, with scaffolding in place
			ops := drawSpreadOps(t, f, c)
			next := f.apply(t, ops...)
			back := rapid.Permutation(f.undo(t, ops...)).Draw(t, "back")
			restored := next.apply(t, back...)
			restored.want(t, "restored from\n"+next.text, f.text)
			restored.apply(t, next.undo(t, back...)...).want(t, "done again from\n"+f.text, next.text)

			// A host may add a key of its own after ours.
			f = next
			if pick(t, false, true) {
				f.text = f.apply(t, set(edit.Container{}, fmt.Sprint("theirs", round), "1")).text
			}
		}
	})
}
