package edit_test

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpform/mcpform/render/edit"
)

// inProportion fails if work allocates more than a few times the size of a file.
func inProportion(t *testing.T, f file, work func()) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	if times := int(after.TotalAlloc-before.TotalAlloc) / len(f.text); times > 12 {
		t.Errorf("it took %d times the size of the file", times)
	}
}

func TestBulkOutsideTheEntriesOfJSONCostsLittle(t *testing.T) {
	zeros := strings.Repeat("0,", 2*edit.MaxValues)
	for _, f := range []file{
		{format: edit.JSON, text: `{"z": [` + zeros + `0], "m": {}}`},
		{format: edit.JSONC, text: `/* c */ {"z": {"z": [` + zeros + `]}, "m": {},}`},
	} {
		inProportion(t, f, func() {
			next := f.apply(t, set(servers, "a", `{"x": 1}`))
			end := strings.Index(next.text, "]")
			if got := len(next.parse(t).Tokens(end-20, end)); got != 10 {
				t.Errorf("%d tokens, want 10", got)
			}
		})
	}
}

func TestTooManyValuesAreRefusedBeforeTheyAreBuilt(t *testing.T) {
	many := func(text string) string { return strings.Repeat(text, edit.MaxValues+1) }
	for i, f := range []file{
		{format: edit.JSON, text: `{"m": {"b": {"args": [` + many("0,") + `0]}}}`},
		{format: edit.JSON, text: `{` + many(`"k":0,`) + `"m": {}}`},
		{format: edit.JSON, text: `[` + many("0,") + `0]`},
		{format: edit.JSONC, text: `{"m": {"b": [` + many("0,") + `]}} // c`},
		{format: edit.TOML, text: `z = ['"', ` + many("0,") + `'"']`},
		{format: edit.TOML, text: many("[[m]]\n")},
		{format: edit.YAML, text: `z: [it's, ` + many("0,") + `it's]`},
		{format: edit.YAML, text: "m:\n  b:\n" + many("  -\n")},
		{format: edit.YAML, text: many("k:\n")},
	} {
		inProportion(t, f, func() {
			if _, err := f.try(set(servers, "a", `{"x": 1}`)); !strings.Contains(fmt.Sprint(err), "limit of 500000 values") {
				t.Errorf("file %d: %v", i, err)
			}
		})
	}
}

func TestALongTOMLHeaderOverManyKeysIsRefused(t *testing.T) {
	text := []byte("[" + strings.Repeat("h", 1<<20) + "]\n")
	for i := range 10_000 {
		text = fmt.Appendf(text, "k%d = 0\n", i)
	}
	if _, err := edit.Parse(edit.TOML, text); !strings.Contains(fmt.Sprint(err), "limit of 128 MB") {
		t.Fatal(err)
	}
}

func TestPunctuationInTextIsNoValue(t *testing.T) {
	commas := strings.Repeat(",", edit.MaxValues+1)
	for format, text := range map[edit.Format]string{
		edit.JSONC: `{"m": {"b": "\"%[1]s" /* %[1]s */}}`,
		edit.TOML:  `m = {b = "\"%[1]s", c = '%[1]s'} # %[1]s`,
		edit.YAML:  "m:\n  b: \"\\\"%[1]s\"\n  c: '%[1]s' # %[1]s",
	} {
		if _, err := (file{format: format, text: fmt.Sprintf(text, commas)}).try(set(servers, "a", "1")); err != nil {
			t.Errorf("%s: %v", format, err)
		}
	}
}

// A long list is read in another way than a short one, and must hide no token from a diff.
func TestALongListOrObjectHasTheTokensOfAShortOne(t *testing.T) {
	for _, c := range []struct{ head, filler string }{
		{`{"z": [ /*a*/ "s" /*b*/, /*c*/ {"k": [1, /*d*/ "t"]}, [], null, `, `0,`},
		{`{"z": { /*a*/ "s" /*b*/ : /*c*/ {"k": [1, /*d*/ "t"]} /*e*/, "n": null, `, `"":0,`},
	} {
		tail := map[bool]string{true: "/*z*/]}", false: "/*z*/}}"}[c.filler == "0,"]
		short := file{format: edit.JSONC, text: c.head + c.filler + tail}.parse(t)
		long := file{format: edit.JSONC, text: c.head + strings.Repeat(c.filler, edit.MaxValues) + tail}.parse(t)
		for width := 1; width < len(c.head); width += 7 {
			for from := range len(c.head) - width {
				if diff := cmp.Diff(short.Tokens(from, from+width), long.Tokens(from, from+width)); diff != "" {
					t.Fatalf("%q: %s", c.head[from:from+width], diff)
				}
			}
		}
		end := len(long.Bytes())
		if last := long.Tokens(end-len(tail), end); len(last) != 1 || last[0].Value.Text != "/*z*/" {
			t.Errorf("the last tokens are %v", last)
		}
	}
}

func TestAFileThatEndsEarlyIsBlamedOnItsLastLine(t *testing.T) {
	for format, whole := range map[edit.Format]string{
		edit.JSON:  `{"m": {"a": ["b", 1.5, true]}}`,
		edit.JSONC: `{"m": /* c */ {"a": ["b", 1.5, true]}}`,
		edit.TOML:  `m = {a = ["b", 1.5, '''c''', """d"""]}`,
		edit.YAML:  `{m: {a: ["b", 'c', 1.5]}}`,
	} {
		for cut := 1; cut < len(whole); cut++ {
			for _, end := range []string{"", "\n", "\r\n", "\n\n"} {
				for blank := range 2 {
					text := strings.Repeat("\n", blank) + whole[:cut] + end
					_, err := edit.Parse(format, []byte(text))
					if fault, ok := errors.AsType[*edit.Error](err); !ok || fault.Line != blank+1 {
						t.Errorf("%s %q: %v", format, text, err)
					}
				}
			}
		}
	}
}
