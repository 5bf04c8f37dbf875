package edit_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"github.com/mcpform/mcpform/render/edit"
)

func FuzzJSON(f *testing.F) {
	seed(f, `{"m": {"a": {"cmd": "x", "args": ["a", 1e3]}, "b": {}}, "z": null}`, `{"m":[{"name":"a"},{}]}`, `{"m":null}`,
		"// c\r\n{\r\n\t\"m\": { /* d */\r\n\t\t\"a\": {\"env\": {\"A\": \"\\u00e9\",},}, // e\r\n\t},\r\n}", "/**/", "{ }")
	f.Fuzz(func(t *testing.T, text, value string) {
		bare := strings.TrimPrefix(text, "\ufeff")
		if _, err := edit.Parse(edit.JSON, []byte(text)); err == nil && strings.TrimSpace(bare) != "" && !json.Valid([]byte(bare)) {
			t.Fatal("Parse takes what encoding/json refuses")
		}
		// hujson wants a line break after a final comment. It knows no limits and no empty document.
		_, ours := edit.Parse(edit.JSONC, []byte(text))
		_, theirs := hujson.Parse([]byte(strings.ToValidUTF8(bare, "?") + "\n"))
		_, empty := hujson.Parse([]byte(strings.ToValidUTF8(bare, "?") + "\n{}"))
		if ours == nil && theirs != nil && empty != nil || theirs == nil && strings.Contains(fmt.Sprint(ours), "invalid JSON") {
			t.Fatalf("Parse says %v, hujson says %v", ours, theirs)
		}
		editAnything(t, file{format: edit.JSON, text: text}, value)
		editAnything(t, file{format: edit.JSONC, text: text}, value)
	})
}

func FuzzTOML(f *testing.F) {
	seed(f, "# c\n[m.a] # d\ncmd = 'x'\nargs = [\n1,\n]\n[z]\n[m.a.env]\nA = \"\"\"\nb\"\"\"\n", "m.a.cmd = 1\r\nm.b = {env.A = 1}",
		"m = { a = { args = [] } }\n", "[[m]]\nname = 'a'\n[[m.args]]\n[[m]]\n", "m = [{name = 'a'}]", "[m]\na.b = 1979-05-27\n")
	f.Fuzz(func(t *testing.T, text, value string) {
		_, ours := edit.Parse(edit.TOML, []byte(text))
		theirs := toml.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), new(map[string]any))
		if (ours == nil) != (theirs == nil) && !strings.Contains(errors.Join(ours, theirs).Error(), "limit") {
			t.Fatalf("Parse says %v, go-toml says %v", ours, theirs)
		}
		editAnything(t, file{format: edit.TOML, text: text}, value)
	})
}

func FuzzYAML(f *testing.F) {
	seed(f, "# c\nm:\n  a: # d\n    cmd: 'x'\n    args:\n    - a\n    env: {}\nz: |+\n  t\n\n", "m: {}\r\n", "m: [b]", "m:", "{}", "---\n...\n",
		"m:\n- name: a\n  args: [a, \"b\"]\n- b\n", "d: &d\n  a: !!str 1\nm:\n  a:\n    <<: *d\n  ? b\n  : {c: d}\n")
	f.Fuzz(func(t *testing.T, text, value string) { editAnything(t, file{format: edit.YAML, text: text}, value) })
}

func seed(f *testing.F, texts ...string) {
	f.Helper()
	for _, text := range append(texts, "") {
		f.Add(text, "no")
	}
}

// editAnything checks that a file is either refused with a place or edited reversibly.
func editAnything(t *testing.T, f file, text string) {
	t.Helper()
	d, err := edit.Parse(f.format, []byte(f.text))
	if err != nil {
		if fault, ok := errors.AsType[*edit.Error](err); !ok || fault.Line < 1 || fault.Column < 1 {
			t.Fatalf("an error without a place: %v", err)
		}
		return
	}
	end := 0
	for _, token := range d.Tokens(0, len(f.text)) {
		if token.Start < end || token.End > len(f.text) {
			t.Fatalf("token %+v is out of order", token)
		}
		end = token.End
	}
	text = strings.ToValidUTF8(text, "?")
	for _, c := range []edit.Container{servers, list} {
		entries, err := d.Entries(c)
		if err != nil {
			continue
		}
		if len(entries) > 3 {
			entries = entries[:3]
		}
		for _, entry := range append(entries, edit.Entry{Name: "ours"}) {
			v := entry.Value.With([]string{"name"}, edit.Str(entry.Name)).With([]string{"cmd"}, edit.Value{}).
				With([]string{"args"}, edit.Strings([]string{text, "a"})).With([]string{"env", text}, edit.Str(text))
			undoExactly(t, f, edit.Op{Container: c, Name: entry.Name, Value: v})
			undoExactly(t, f, edit.Op{Container: c, Name: entry.Name})
		}
	}
}

func undoExactly(t *testing.T, f file, op edit.Op) {
	t.Helper()
	next, err := f.try(op)
	if err == nil {
		next.apply(t, f.undo(t, op)...).want(t, "restored from\n"+next.text, f.text)
		return
	}
	// Only YAML has spellings that are legal and yet refused.
	if f.format != edit.YAML && !strings.Contains(err.Error(), "duplicate key") && !strings.Contains(err.Error(), "limit") {
		t.Fatalf("refused: %v", err)
	}
}
