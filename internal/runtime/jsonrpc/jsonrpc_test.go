package jsonrpc

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestIDsThatAreEqualInJSONFindEachOther(t *testing.T) {
	groups := [][]string{{`1`, `1.0`, `1e0`, `10E-1`}, {`"1"`, `"\u0031"`}, {`1.5`}, {`9007199254740993`}, {`9007199254740992`}}
	var p Pending[int]
	for i, ids := range groups {
		p.Add(ids[0], i+1)
	}
	for i, ids := range groups {
		for _, id := range ids {
			if got := p.Peek(id); got != i+1 {
				t.Errorf("%s finds request %d, want %d", id, got, i+1)
			}
		}
	}
}

func TestRequestsThatShareAnIDWaitInLine(t *testing.T) {
	var p Pending[string]
	older := []string{p.Add("1", "a"), p.Add("1.0", "b"), p.Add("1", "c"), p.Add("2", "d")}
	if !slices.Equal(older, []string{"", "a", "a", ""}) {
		t.Errorf("the older ones were %q", older)
	}
	removed := []bool{p.Remove("1", "b"), p.Remove("1", "b"), p.Remove("1", "d")}
	if !slices.Equal(removed, []bool{true, false, false}) {
		t.Errorf("removed %v", removed)
	}
	taken := append([]string{p.Take("1"), p.Take("3")}, p.TakeIf(func(s string) bool { return s != "d" })...)
	if !slices.Equal(taken, []string{"a", "", "c"}) || p.Len() != 1 {
		t.Errorf("took %q and left %d", taken, p.Len())
	}
}

// The filter relies on it: a line that is not JSON may hide a call.
func TestValidAgreesWithTheStandardLibrary(t *testing.T) {
	const sample = `{"id":-1.5e+3,"method":"a\u00e9\n\\\"é long enough","params":[true,null,{"b":0},[],"plain text"]}`
	const noise = "{}[]\",:\\/ \t\r\n\x00\x1f\x7f\xff01-+.eEutn*"
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		data := []byte(sample)
		for range 1 + random.IntN(3) {
			at := random.IntN(len(data))
			with := []byte{noise[random.IntN(len(noise))]}
			data = slices.Replace(data, at, at+random.IntN(2), with[:random.IntN(2)]...)
		}
		if Valid(data) != json.Valid(data) {
			t.Fatalf("%q: valid is %t", data, Valid(data))
		}
	}
	if Valid([]byte(strings.Repeat("[", 20<<20))) {
		t.Error("endless nesting is valid")
	}
}

func TestKeepToolsLeavesEveryOtherByte(t *testing.T) {
	const before, after = " \t" + `{"id":1.0, "result": {"tools":`, ` ,"n":1e3}}` + "\r\n"
	got := New(before + `[{"name":"a"}, {"name": "b"}]` + after).KeepTools(func(tool gjson.Result) bool {
		return tool.Get("name").Str == "b"
	})
	if want := before + `[{"name": "b"}]` + after; got.Raw != want {
		t.Errorf("got %q, want %q", got.Raw, want)
	}
}
