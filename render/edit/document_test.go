package edit_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpform/mcpform/render/edit"
)

func TestRefusalsNameTheCauseAndTheLineButNoValue(t *testing.T) {
	deep := strings.Repeat("[", 5_000_000)
	laughs := []byte("a0: &a0 [x, x]\n")
	for i := range 40 {
		laughs = fmt.Appendf(laughs, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, c := range []struct {
		format edit.Format
		text   string
		line   int
		cause  string
	}{
		{edit.JSON, "{\n// c\n}", 2, "a comment is not allowed in this file: the host cannot read it either"},
		{edit.JSON, "// c\n", 1, "a comment"},
		{edit.JSON, "{\"a\": 1,\n}", 1, "a trailing comma"},
		{edit.JSON, "{\n\"a\": SECRET}", 2, "unexpected character"},
		{edit.JSON, "{\n\"a\": \"SECRET", 2, "unexpected end"},
		{edit.JSONC, "{\n\"a\": SECRET}", 2, "unexpected character"},
		{edit.JSONC, "{\n\"a\": \"SECRET\\x\"}", 2, "escape"},
		{edit.JSONC, "{}\n/* SECRET", 2, "invalid JSON"},
		{edit.JSONC, "// c\r{}\r", 1, "lone carriage return"},
		{edit.JSON, "\xff\xfe{\x00}\x00", 1, "UTF-16"},
		{edit.YAML, "a\x00:\x00", 1, "UTF-16"},
		{edit.JSONC, "{\n<<<<<<< HEAD\n}", 2, "merge conflict"},
		{edit.TOML, "a = 1\n<<<<<<< HEAD\n", 2, "merge conflict"},
		{edit.YAML, "a: 1\n<<<<<<< HEAD\nb: 1\n=======\n>>>>>>> b\n", 2, "merge conflict"},
		{edit.JSONC, deep, 1, "limit of 200"},
		{edit.JSONC, "1 " + deep, 1, "limit of 200"},
		{edit.TOML, "a = " + deep[:edit.MaxValues/2], 1, "limit of 200"},
		{edit.TOML, "[a" + strings.Repeat(".a", 300) + "]", 1, "limit of 200"},
		{edit.YAML, "a: " + deep[:edit.MaxValues/2], 1, "limit of 200"},
		{edit.YAML, strings.Repeat("- ", 300), 1, "limit of 200"},
		{edit.YAML, "a: &a [*a]", 1, "limit of 200"},
		{edit.YAML, string(laughs), 18, "aliases expand"},
		{edit.JSON, "[]", 1, "the top level is a list, but must be a map"},
		{edit.JSON, "{\n\"m\": \"SECRET\"}", 2, `"m" is a string`},
		{edit.JSON, "{\"m\": {},\n\"m\": {}}", 2, `duplicate key "m", first on line 1`},
		{edit.JSON, "{\"m\": {\"a\": 1,\n\"a\": 1}}", 2, `duplicate key "a"`},
		{edit.JSON, "{\"m\": {\"a\": {\"x\": 2,\n\"x\": 2}}}", 2, `duplicate key "x"`},
		{edit.TOML, "[m.a]\n[m.a]\n", 2, `duplicate key "a"`},
		{edit.TOML, "m = {}\n[m.b]\n", 2, `duplicate key "m"`},
		{edit.TOML, "\na = SECRET\n", 2, "invalid TOML"},
		{edit.TOML, "\na = 2001-13-01\n", 2, "out-of-range"},
		{edit.YAML, "m:\n  a: 1\n  a: 2\n", 3, `duplicate key "a"`},
		{edit.YAML, "a: 1\n---\nb: 1\n", 2, "second YAML document"},
		{edit.YAML, "a: 1\nb: *SECRET\n", 2, "alias without an anchor"},
		{edit.YAML, "a: 1\rb: 1\n", 1, "U+000D"},
		{edit.YAML, "a: 1\nb: \xff\n", 2, "not UTF-8"},
		{edit.YAML, "d: &d {}\nm: *d\n", 2, "alias"},
		{edit.YAML, "\nm: &d\n  b: 1\n", 2, "anchor"},
		{edit.YAML, "d: &d 2\nm:\n  a:\n    x: *d\n", 4, "alias"},
		{edit.YAML, "d: &d {y: 1}\nm:\n  a:\n    <<: *d\n", 4, "merge key"},
		{edit.YAML, "d: &d\n  m:\n    b: 1\n<<: *d\n", 4, "merge key"},
		{edit.YAML, "m:\n  {} # c\n", 2, "empty YAML value"},
		{edit.YAML, "\nm: {b: 1}\n", 2, "flow style"},
		{edit.YAML, "m:\n  a: {x: 2}\n", 2, "flow style"},
	} {
		t.Run(string(c.format)+" "+c.cause, func(t *testing.T) {
			_, err := file{format: c.format, text: c.text}.try(set(servers, "a", `{"x": 1}`))
			fault, ok := errors.AsType[*edit.Error](err)
			if !ok || fault.Line != c.line || !strings.Contains(fault.Msg, c.cause) || strings.Contains(fault.Msg, "SECRET") {
				t.Fatalf("got %v, want %q on line %d", err, c.cause, c.line)
			}
		})
	}
}

func TestAnOversizedFileIsRefused(t *testing.T) {
	if _, err := edit.Parse(edit.JSON, make([]byte, edit.MaxSize+1)); err == nil || !strings.Contains(err.Error(), "256 MB") {
		t.Fatal(err)
	}
}

func TestAValueThatCannotBeWrittenIsRefused(t *testing.T) {
	for cause, op := range map[string]edit.Op{
		"TOML cannot spell": set(servers, "a", `{"x": null}`),
		"not UTF-8":         {Container: servers, Name: "a", Value: edit.Str("\xff")},
		"malformed number":  {Container: servers, Name: "a", Value: edit.Value{Kind: edit.Number, Text: "1\nx = 2"}},
		"that name":         set(list, "a", `{"name": "b"}`),
		"out-of-range":      set(servers, "a", `{"x": 99999999999999999999}`),
	} {
		if _, err := (file{format: edit.TOML}).try(op); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestEntriesMeanTheSameInEveryFormat(t *testing.T) {
	want := []edit.Entry{{"b", val(`{"x": 16, "y": ["é", true]}`), 2}, {"a", val(`{"x": 16}`), 4}}
	for format, text := range map[edit.Format]string{
		edit.JSONC: "{\"m\": {\n\"b\": {\"x\": 1.6e1,\n\"y\": [\"\\u00e9\", true]},\n\"a\": {\"x\": 16}}}",
		edit.TOML:  "[m]\nb.x = 0x10\nb.y = ['é', true]\n[m.a]\nx = +1_6.0\n",
		edit.YAML:  "m:\n  b: {x: &n 0x10,\n    y: [é, True]}\n  a:\n    <<: {x: *n}\n",
	} {
		f := file{format: format, text: text}
		if diff := cmp.Diff(want, f.entries(t, servers)); diff != "" {
			t.Errorf("%s: %s", format, diff)
		}
		for key, want := range map[string]edit.Value{"x": edit.Num(16), "missing": {}} {
			if got, err := f.parse(t).Get("m", "a", key); err != nil || !got.Equal(want) {
				t.Errorf("%s: Get(%s) = %v, %v", format, key, got, err)
			}
		}
	}
}

func TestTokensAreTheScalarsAndCommentsInARange(t *testing.T) {
	for _, c := range []struct {
		format     edit.Format
		text, want string
	}{
		{edit.JSONC, "\ufeff// a\n{\"k//\": /*b*/ [\"#\\\"\", {\"x\": null}]} // c", `:// a k//:/*b*/ k///0:"#\"" k///1/x:null :// c`},
		{edit.TOML, "[[t]] # a\n[[t]]\n'#'.x = [ # b\n{y = '''#\n'''}, 1] # c\n", "t/0:# a t/1/#/x:# b t/1/#/x/0/y:'''#\n''' t/1/#/x/1:1 t/1/#/x:# c"},
		{edit.YAML, "# a\nk: # b\n- 'it''s' # c\n- x: a#b\n    c\n- |\n  # d\n- [e]\n", ":# a k:# b k/0:'it''s' k/0:# c k/1/x:a#b\n    c k/2:|\n  # d k/3/0:e"},
	} {
		d := file{format: c.format, text: c.text}.parse(t)
		all := d.Tokens(0, len(c.text))
		var got []string
		for _, token := range all {
			got = append(got, strings.Join(token.Path, "/")+":"+c.text[token.Start:token.End])
			if one := d.Tokens(token.End-1, token.End); !cmp.Equal(one, []edit.Token{token}) {
				t.Errorf("%s: the last byte of %v gives %v", c.format, token, one)
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", c.format, strings.Join(got, " "), c.want)
		}
	}
}

func TestMarshalWritesAFreshDocument(t *testing.T) {
	for format, want := range map[edit.Format][2]string{
		edit.JSON: {"{\n  \"m\": {}\n}\n", "{\n  \"m\": {\n    \"a\": {}\n  }\n}\n"},
		edit.TOML: {"[m]\n", "[m.a]\n"},
		edit.YAML: {"m: {}\n", "m:\n  a: {}\n"},
	} {
		for i, entries := range [][]edit.Entry{nil, {{Name: "a", Value: val("{}")}}} {
			if got, err := edit.Marshal(format, servers, entries); err != nil || string(got) != want[i] {
				t.Errorf("%s: got %q, %v; want %q", format, got, err, want[i])
			}
		}
	}
}

func TestValueKeepsOrderAndNumbersThroughJSON(t *testing.T) {
	const text = `{"z":[12345678901234567890123,null,true],"a":{"":"\n"}}`
	var v edit.Value
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatal(err)
	}
	if got, err := json.Marshal(v); err != nil || string(got) != text {
		t.Fatalf("got %s, %v", got, err)
	}
}
