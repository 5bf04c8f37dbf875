package relay

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/mcpform/mcpform/internal/runtime/jsonrpc"
)

// disguises are lines that some server would take for a call to "danger".
func disguises() map[string]string {
	const params = `"params":{"name":"danger"}`
	return map[string]string{
		"plain":               call("1", "danger"),
		"escaped name":        call("1", `\u0064ang\u0065r`),
		"escaped method":      `{"id":1,"method":"tools\/c\u0061ll",` + params + `}`,
		"escaped keys":        `{"id":1,"m\u0065thod":"tools/call","p\u0061rams":{"n\u0061me":"danger"}}`,
		"white space":         "\t{ \"id\" : 1 , \"method\" :\t\"tools/call\" , " + params + " } \r",
		"batch":               `[` + call("1", "danger") + `]`,
		"nested batch":        `[[` + call("1", "danger") + `]]`,
		"name twice, first":   `{"id":1,"method":"tools/call","params":{"name":"danger","name":"safe"}}`,
		"name twice, last":    `{"id":1,"method":"tools/call","params":{"name":"safe","name":"danger"}}`,
		"params twice":        `{"id":1,"method":"tools/call",` + params + `,"params":{"name":"safe"}}`,
		"method twice":        `{"id":1,"method":"tools/call","method":"ping",` + params + `}`,
		"capital Name":        `{"id":1,"method":"tools/call","params":{"name":"safe","Name":"danger"}}`,
		"capital METHOD":      `{"id":1,"METHOD":"tools/call",` + params + `}`,
		"long s in params":    `{"id":1,"method":"tools/call","params":{"name":"safe"},"paramſ":{"name":"danger"}}`,
		"capital method name": `{"id":1,"method":"Tools/Call",` + params + `}`,
		"NUL in a key":        `{"id":1,"method":"tools/call","params":{"name\u0000":"danger","name":"safe"}}`,
		"NUL in the method":   `{"id":1,"method":"tools/call\u0000x",` + params + `}`,
		"byte to be dropped":  call("1", "dan\xffger"),
		"name in an array":    `{"id":1,"method":"tools/call","params":{"name":["danger"]}}`,
		"method in an array":  `{"id":1,"method":["tools/call"],` + params + `}`,
		"params by position":  `{"id":1,"method":"tools/call","params":["danger"]}`,
		"two values":          call("2", "safe") + call("1", "danger"),
		"over two lines":      `{"id":1,"method":"tools/call",` + "\n" + params + `}`,
		"byte order mark":     "\ufeff" + call("1", "danger"),
		"comment":             `/**/` + call("1", "danger"),
		"NaN":                 `{"id":1,"x":NaN,"method":"tools/call",` + params + `}`,
		"too deep to check":   `{"id":1,"x":` + strings.Repeat("[", 20000) + strings.Repeat("]", 20000) + `,"method":"tools/call",` + params + `}`,
	}
}

func TestAHiddenToolCannotBeCalled(t *testing.T) {
	for name, line := range disguises() {
		for _, ending := range []string{"\n", ""} {
			r := newRig(t, hideDanger())
			if got := r.send(line + ending); got != "" {
				t.Errorf("%s: the server got %.200q", name, got)
			}
			answer, _, _ := strings.Cut(r.host.take(), "\n")
			if !json.Valid([]byte(answer)) || !strings.Contains(answer, `"error":{"code":-32`) {
				t.Errorf("%s: the host got %q", name, answer)
			}
		}
	}
}

func TestARefusalKeepsTheIDAndTheRestOfItsBatch(t *testing.T) {
	r := newRig(t, hideDanger())
	const silent = `{"method":"tools/call","params":{"name":"danger"}}`
	got := r.send("[" + call("1", "safe") + "," + call("12345678901234567890", "danger") + "," + silent + "," + call(`"3"`, "safe") + "]\n" + silent + "\n")
	if want := "[" + call("1", "safe") + "," + call(`"3"`, "safe") + "]\n"; got != want {
		t.Errorf("the server got %q", got)
	}
	want := `[{"jsonrpc":"2.0","id":12345678901234567890,"error":{"code":-32602,"message":"Unknown tool \"danger\": the connector's tools setting in mcpform hides it"}}]` + "\n"
	if got := r.host.take(); got != want {
		t.Errorf("the host got %q", got)
	}
}

func TestACarriageReturnCannotSplitALine(t *testing.T) {
	got := newRig(t, hideDanger()).send("{\"x\":\r" + call("1", "danger") + "\r}\r\n")
	if want := `{"x": ` + call("1", "danger") + " }\r\n"; got != want {
		t.Errorf("the server got %q", got)
	}
}

func TestHiddenToolsLeaveTheList(t *testing.T) {
	const all, shown = `{"tools":[{"name":"danger"},{"name":"a"}]}`, `{"tools":[{"name":"a"}]}`
	for name, c := range map[string]struct{ reply, want string }{
		"the rest stays": {
			`{ "result" : {"ttlMs":1.50, "tools": [ {"name":"a","n":1e400}, {"name":"d\u0061nger2"},{"name":"b"} ], "nextCursor":"c"}, "id":1 }`,
			`{ "result" : {"ttlMs":1.50, "tools": [{"name":"a","n":1e400},{"name":"b"}], "nextCursor":"c"}, "id":1 }`,
		},
		"nothing is hidden":   {result("1", `{"tools": [ {"name":"a"} ]}`), result("1", `{"tools": [ {"name":"a"} ]}`)},
		"nothing is left":     {result("1", `{"tools":[{"name":"danger"}]}`), result("1", `{"tools":[]}`)},
		"id became a string":  {result(`"1"`, all), result(`"1"`, shown)},
		"id of another":       {result("2", all), result("2", shown)},
		"batch":               {"[" + result("2", "{}") + ", " + result("1", all) + "]", "[" + result("2", "{}") + "," + result("1", shown) + "]"},
		"other spellings":     {`{"id":1,"Result":{"t\u006fols":[{"name":"danger"}],"TOOLS":[{"name":"danger"}]}}`, `{"id":1,"Result":{"t\u006fols":[],"TOOLS":[]}}`},
		"unclear definitions": {result("1", `{"tools":[{"name":"danger","name":"a"},{},"danger"]}`), result("1", `{"tools":[]}`)},
	} {
		r := newRig(t, hideDanger())
		r.send(`{"id":1,"method":"tools/list"}` + "\n" + call("2", "safe") + "\n")
		if got := r.reply(c.reply + "\n"); got != c.want+"\n" {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestAListIsFilteredEvenIfItsIDIsUsedTwice(t *testing.T) {
	r := newRig(t, hideDanger())
	r.send(`{"id":1,"method":"tools/list"}` + "\n" + call("1", "safe") + "\n")
	if got := r.reply(result("1", "{}") + "\n" + result("1", `{"tools":[{"name":"danger"}]}`) + "\n"); strings.Contains(got, "danger") {
		t.Errorf("the host got %q", got)
	}
}

func TestOtherResultsMayNameHiddenTools(t *testing.T) {
	r := newRig(t, hideDanger())
	r.send(`{"id":1,"method":"x/inventory"}` + "\n")
	reply := result("1", `{"tools":[{"name":"danger"}]}`) + "\n"
	if got := r.reply(reply); got != reply {
		t.Errorf("the host got %q", got)
	}
}

func TestAListThatCannotBeReadGoesToTheLog(t *testing.T) {
	var log inbox
	opts := hideDanger()
	opts.Log = &log
	r := newRig(t, opts)
	if got := r.reply("starting\n"); got != "starting\n" {
		t.Errorf("before any list, the host got %q", got)
	}
	r.send(`{"id":1,"method":"tools/list"}` + "\n")
	if got := r.reply(`{"id":1,"result":{"tools":[` + "\n" + `{"name":"danger"}]}}` + "\n"); got != "" || !strings.Contains(log.take(), "danger") {
		t.Errorf("the host got %q", got)
	}
}

// FuzzFilter holds the relay against encoding/json, which ignores case, merges
// repeated members and reads values across lines.
func FuzzFilter(f *testing.F) {
	for _, line := range disguises() {
		if len(line) < 1000 {
			f.Add(line)
		}
	}
	f.Add(`[ {"id":1,"result":{"tools":[ {"name":"a"} , {"name":"danger"} ] } } , 1 ]`)
	f.Fuzz(func(t *testing.T, text string) {
		r := newRig(t, hideDanger())
		for _, m := range decodeAll(r.send(text + "\n" + `{"id":"list","method":"tools/list"}` + "\n")) {
			if m.Method == jsonrpc.CallTool && strings.HasPrefix(m.Params.Name, "danger") {
				t.Fatal("the server got the call")
			}
		}
		for _, m := range decodeAll(r.reply(text)) {
			for _, tool := range m.Result.Tools {
				if strings.HasPrefix(tool.Name, "danger") {
					t.Fatal("the host got the tool")
				}
			}
		}
		if plain := newRig(t, Options{}); plain.send(text) != text || plain.reply(text) != text {
			t.Fatal("bytes changed without a filter")
		}
	})
}

type decoded struct {
	Method string
	Params struct{ Name string }
	Result struct{ Tools []struct{ Name string } }
}

func decodeAll(stream string) (all []decoded) {
	for dec := json.NewDecoder(strings.NewReader(stream)); ; {
		var raw json.RawMessage
		if dec.Decode(&raw) != nil {
			return all
		}
		var one decoded
		var batch []decoded
		_, _ = json.Unmarshal(raw, &one), json.Unmarshal(raw, &batch) // each fills in what fits
		all = append(append(all, one), batch...)
	}
}
