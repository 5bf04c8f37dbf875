package relay

import (
	"bytes"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/mcpform/mcpform/internal/cmdline"
)

// inbox is one side of a relay under test.
type inbox struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *inbox) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

// take returns what has arrived since the last take.
func (b *inbox) take() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer b.buf.Reset()
	return b.buf.String()
}

// rig is a relay between two inboxes, and its observer.
type rig struct {
	*Relay
	t            testing.TB
	host, server inbox

	mu    sync.Mutex
	calls []Call
	tools []Definition
}

func newRig(t testing.TB, opts Options) *rig {
	r := &rig{t: t}
	opts.Observer = r
	r.Relay = New(&r.host, &r.server, opts)
	return r
}

func (r *rig) Called(c Call) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.calls = append(r.calls, c)
}

func (r *rig) Listed(first bool, tools []Definition) {
	if first {
		r.tools = nil
	}
	r.tools = append(r.tools, tools...)
}

// send has the host write text, and returns what the server gets.
func (r *rig) send(text string) string {
	r.t.Helper()
	if err := r.FromHost(strings.NewReader(text)); err != nil {
		r.t.Fatal(err)
	}
	return r.server.take()
}

// reply has the server write text, and returns what the host gets.
func (r *rig) reply(text string) string {
	r.t.Helper()
	if err := r.FromServer(strings.NewReader(text)); err != nil {
		r.t.Fatal(err)
	}
	return r.host.take()
}

func (r *rig) wantCalls(want ...Call) {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if diff := cmp.Diff(want, r.calls, cmpopts.IgnoreFields(Call{}, "Start", "Duration")); diff != "" {
		r.t.Errorf("calls (-want +got):\n%s", diff)
	}
}

func call(id, tool string) string {
	return `{"jsonrpc":"2.0","id":` + id + `,"method":"tools/call","params":{"name":"` + tool + `","arguments":{}}}`
}

func result(id, body string) string { return `{"jsonrpc":"2.0","id":` + id + `,"result":` + body + `}` }

func hideDanger() Options { return Options{Filter: cmdline.Filter{Exclude: []string{"danger*"}}} }

func modes() map[string]Options {
	return map[string]Options{"plain": {}, "filter": hideDanger(), "timeout": {Timeout: time.Hour}}
}

func TestValidTrafficPassesUnchanged(t *testing.T) {
	traffic := strings.Join([]string{
		`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}`,
		`{ "id" : 12345678901234567890123, "method": "server/discover", "params": {"_meta": {"n": 1.50}} }` + "\r",
		``,
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`,
		`{"jsonrpc":"2.0","id":"s1","method":"sampling/createMessage","params":{"tools":[{"name":"danger"}]}}`,
		`{"jsonrpc":"2.0","id":"p","method":"prompts/get","params":{"name":"danger"}}`,
		`{"jsonrpc":"2.0","id":"s1","result":{"text":"\u00e9é\ud83d \"tools/call\""}}`,
		`[` + call("7", "safe") + ` , {"jsonrpc":"2.0","method":"x/unknown"}]`,
		call("8", "safe") + "  ",
		`{"id":9,"method":"tools/call","params":{"name":"safe","arguments":{"name":"danger","big":"` + strings.Repeat("x", 2*maxLine) + `"}}}`,
		`{"id":10,"method":"ping"}`,
	}, "\n")
	for name, opts := range modes() {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, opts)
			if got := r.send(traffic); got != traffic {
				t.Errorf("the server got %.2000q", got)
			}
			if got := r.reply(traffic); got != traffic {
				t.Errorf("the host got %.2000q", got)
			}
		})
	}
}

func TestWithoutAFilterAnyBytesPass(t *testing.T) {
	const junk = "starting up...\n\xff\x00{\"id\":1,\"id\":2,\"METHOD\":3\n[[[{\n\r\n}{"
	for _, opts := range []Options{{}, {Timeout: time.Hour}} {
		r := newRig(t, opts)
		if toServer, toHost := r.send(junk), r.reply(junk); toServer != junk || toHost != junk {
			t.Errorf("%+v: the server got %q and the host %q", opts, toServer, toHost)
		}
	}
}

func TestCallsAreCountedByTheirReplies(t *testing.T) {
	for name, opts := range modes() {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, opts)
			requests := call("1", "number") + "\n" + call(`"1"`, "string") + "\n[" + call("2", "a") + "," + call("3", "b") + "]\n" +
				call("4", "cancelled") + "\n" + call("5", "unanswered") + "\n" +
				`{"method":"notifications/cancelled","params":{"requestId":4}}` + "\n"
			if err := r.FromHost(iotest.OneByteReader(strings.NewReader(requests))); err != nil {
				t.Fatal(err)
			}
			r.reply(`{"id":1,"method":"roots/list"}` + "\n" + result(`"\u0031"`, `{"isError":true}`) + "\n" + result("1.0", `{"content":[]}`) + "\n" +
				`[{"id":3,"error":{"code":1}},` + result("2", `{}`) + "]\n" + result("4", "{}") + "\n")
			r.Close()
			r.wantCalls(
				Call{Tool: "cancelled", BytesIn: 2, Failed: true},
				Call{Tool: "string", BytesIn: 2, BytesOut: 16, Failed: true},
				Call{Tool: "number", BytesIn: 2, BytesOut: 14},
				Call{Tool: "b", BytesIn: 2, BytesOut: 10, Failed: true},
				Call{Tool: "a", BytesIn: 2, BytesOut: 2},
				Call{Tool: "unanswered", BytesIn: 2, Failed: true},
			)
		})
	}
}

func TestACallIsCountedSoonWithTheTimeThatItTook(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Options{})
		r.send(call("1", "slow") + "\n")
		wait(time.Second)
		out, server := io.Pipe()
		defer server.Close()
		go func() { _ = r.FromServer(out) }()
		fmt.Fprintln(server, result("1", "{}"))
		wait(readDelay)
		r.wantCalls(Call{Tool: "slow", BytesIn: 2, BytesOut: 2})
		if len(r.calls) == 1 && r.calls[0].Duration != time.Second {
			t.Errorf("it took %v", r.calls[0].Duration)
		}
	})
}

func TestDefinitionsAreThoseTheHostSeesOnAllPages(t *testing.T) {
	r := newRig(t, hideDanger())
	for range 2 {
		r.send(`{"id":1,"method":"tools/list"}` + "\n")
		r.reply(result("1", `{"tools":[{"name":"a"},{"name":"danger"}],"nextCursor":"c"}`) + "\n")
		r.send(`{"id":2,"method":"tools/list","params":{"cursor":"c"}}` + "\n")
		r.reply(result("2", `{"tools":[{"name":"b","title":"B"}]}`) + "\n")
	}
	if want := []Definition{{"a", 12}, {"b", 24}}; !slices.Equal(r.tools, want) {
		t.Errorf("got %v, want %v", r.tools, want)
	}
}

func TestAHugeMessageIsCountedInBoundedMemory(t *testing.T) {
	text := strings.Repeat(`a\"}]\\`, 6<<20)
	arguments := `{"text":"` + text + `"}`
	body := `{"content":[{"type":"text","text":"` + text + `"}],"isError":true}`
	request, reply := `{"params":{"arguments":`+arguments+`,"name":"big"},"method":"tools/call","id":1}`+"\n", `[{"result":`+body+`,"id":1}]`+"\n"
	r := newRig(t, Options{})
	r.Relay = New(io.Discard, io.Discard, Options{Observer: r})

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	r.send(request)
	r.reply(reply)
	runtime.ReadMemStats(&after)

	r.wantCalls(Call{Tool: "big", BytesIn: len(arguments), BytesOut: len(body), Failed: true})
	if used := after.TotalAlloc - before.TotalAlloc; used > 12*maxLine {
		t.Errorf("allocated %d bytes for messages of %d", used, len(request)+len(reply))
	}
}

func TestUnansweredRequestsAreNotRememberedWithoutBound(t *testing.T) {
	r := newRig(t, Options{})
	var b strings.Builder
	for id := range maxPending + 100 {
		fmt.Fprintln(&b, call(fmt.Sprint(id), "t"))
	}
	if got := r.send(b.String()); got != b.String() || r.pending.Len() != maxPending {
		t.Errorf("passed %d of %d bytes and remembered %d requests", len(got), b.Len(), r.pending.Len())
	}
}
