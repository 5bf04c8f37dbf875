package edit_test

import (
	"encoding/json"
	"strings"

	"github.com/mcpform/mcpform/render/edit"
)

// tester is what *testing.T, *testing.B and *rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

var (
	servers = edit.Container{Path: []string{"m"}}
	list    = edit.Container{Path: []string{"m"}, NameOf: func(v edit.Value) string { return v.Get("name").Text }}
	hooks   = edit.Container{
		Path: []string{"hooks", "Stop"}, NameOf: list.NameOf,
		Requires: []edit.Field{{Key: "version", Value: edit.Num(1)}},
	}
	formats = []edit.Format{edit.JSON, edit.JSONC, edit.TOML, edit.YAML}
)

// val reads a value written as JSON. The empty string is Absent.
func val(text string) edit.Value {
	var v edit.Value
	if err := v.UnmarshalJSON([]byte(text)); err != nil {
		panic(err)
	}
	return v
}

func set(c edit.Container, name, value string) edit.Op {
	return edit.Op{Container: c, Name: name, Value: val(value)}
}

// file is a document with its scaffold, read afresh for each step as a user's is.
type file struct {
	format   edit.Format
	text     string
	scaffold edit.Scaffold
}

func (f file) parse(t tester) *edit.Document {
	t.Helper()
	d, err := edit.Parse(f.format, []byte(f.text))
	if err != nil {
		t.Fatalf("Parse: %v\n%s", err, f.text)
	}
	return d
}

func (f file) try(ops ...edit.Op) (file, error) {
	d, err := edit.Parse(f.format, []byte(f.text))
	if err != nil {
		return f, err
	}
	d, scaffold, err := d.Apply(ops, f.scaffold)
	if err != nil {
		return f, err
	}
	return file{f.format, string(d.Bytes()), scaffold}, nil
}

func (f file) apply(t tester, ops ...edit.Op) file {
	t.Helper()
	next, err := f.try(ops...)
	if err != nil {
		t.Fatalf("Apply: %v\n%q\n%s", err, f.text, f.text)
	}
	if strings.ContainsFunc(string(next.scaffold), func(r rune) bool { return r <= ' ' || r > '~' }) {
		t.Fatalf("scaffold %q is not ASCII without whitespace", next.scaffold)
	}
	return next
}

func (f file) entries(t tester, c edit.Container) []edit.Entry {
	t.Helper()
	entries, err := f.parse(t).Entries(c)
	if err != nil {
		t.Fatalf("Entries: %v\n%s", err, f.text)
	}
	return entries
}

// undo returns the ops that take back ops, with their snapshots passed through JSON.
func (f file) undo(t tester, ops ...edit.Op) []edit.Op {
	t.Helper()
	d := f.parse(t)
	after, _, err := f.parse(t).Apply(ops, f.scaffold)
	if err != nil {
		t.Fatalf("Apply: %v", err)
	}
	back, undo := make([]edit.Op, len(ops)), after.Undo()
	for i, op := range ops {
		back[i] = edit.Op{Container: op.Container, Name: op.Name}
		snapshot, err := d.Snapshot(op.Container, op.Name)
		if err != nil {
			t.Fatalf("Snapshot: %v", err)
		}
		if snapshot != nil {
			snapshot.Undo, undo = undo, nil
		}
		stored, err := json.Marshal(snapshot)
		if err == nil {
			err = json.Unmarshal(stored, &back[i].Restore)
		}
		if err != nil {
			t.Fatalf("storing the snapshot: %v", err)
		}
	}
	return back
}

func (f file) want(t tester, step, text string) {
	t.Helper()
	if f.text != text {
		t.Fatalf("%s:\n--- got %q\n%s\n--- want %q\n%s", step, f.text, f.text, text, text)
	}
}

// crlf gives the file Windows line ends.
func (f file) crlf() file {
	f.text = strings.ReplaceAll(f.text, "\n", "\r\n")
	return f
}
