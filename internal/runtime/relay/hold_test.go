package relay

import (
	"context"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// byName is a guard that goes by the start of a tool's name.
type byName struct{ checks atomic.Int32 }

func (*byName) Hides(tool string) bool  { return tool == "denied" }
func (*byName) Covers(tool string) bool { return tool != "free" }

func (g *byName) Check(ctx context.Context, tool string, _ []byte) Verdict {
	g.checks.Add(1)
	switch {
	case tool == "denied":
		return Verdict{Refusal: `it is "final"`}
	case strings.HasPrefix(tool, "ask"):
		return Verdict{Question: "Sure?"}
	case tool == "slow":
		select {
		case <-time.After(time.Minute):
		case <-ctx.Done():
		}
	}
	return Verdict{}
}

// withGuard runs test on a fake clock. send returns what the server has got since the last look.
func withGuard(t *testing.T, limit time.Duration, test func(t *testing.T, r *rig, send func(string) string)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Options{Guard: &byName{}, Timeout: limit})
		in, host := io.Pipe()
		go func() { _ = r.FromHost(in) }()
		test(t, r, func(line string) string {
			if _, err := io.WriteString(host, line+"\n"); err != nil {
				t.Fatal(err)
			}
			synctest.Wait()
			return strings.TrimSpace(r.server.take())
		})
		_ = host.Close()
		r.Close()
		synctest.Wait()
	})
}

func TestNoSpellingOfACallPassesTheGuard(t *testing.T) {
	withGuard(t, 0, func(t *testing.T, r *rig, send func(string) string) {
		for _, line := range []string{
			call("1", "denied"),
			call("2", `d\u0065nied`),
			"[" + call("3", "denied") + "]",
			`{"method":"tools/call","params":{"name":"denied"}}`,
			`{"id":4,"method":"Tools/Call","params":{"name":"denied"}}`,
			`{"id":5,"method":"tools/call","params":{"name":"free","name":"denied"}}`,
			`{"id":6,"method":"tools/call","params":{"name":"checked","arguments":{},"Arguments":{"x":1}}}`,
			`{"id":7,"method":"tools/call","params":{"name":"denied","requestState":"mcpform-guard-1",` +
				`"inputResponses":{"mcpform":{"action":"accept","content":{"allow":true}}}}}`,
			`{"id":8,"method":"tools/call","params":{"name":"denied","requestState":"the server's"}}`,
			call("9", "ask"), // this host has not said that it can ask
		} {
			if got := send(line); got != "" {
				t.Errorf("the server got %s", got)
			}
		}
		r.host.take()
		if got := send("[" + call("10", "denied") + "," + call("11", "free") + "]"); got != "["+call("11", "free")+"]" {
			t.Errorf("of a batch, the server got %s", got)
		}
		if got, want := r.host.take(), "["+result("10", `{"content":[{"type":"text","text":"it is \"final\""}],"isError":true}`)+"]\n"; got != want {
			t.Errorf("the host got %s", got)
		}
		if got := r.reply(result("12", `{"tools":[{"name":"denied"},{"name":"ask"}]}`)); got != result("12", `{"tools":[{"name":"ask"}]}`)+"\n" {
			t.Errorf("the host's list is %s", got)
		}
	})
}

func TestAHeldCallDelaysNothingElseAndItsTimeStartsLate(t *testing.T) {
	withGuard(t, time.Second, func(t *testing.T, r *rig, send func(string) string) {
		const ping, cancel = `{"id":3,"method":"ping"}`, `{"method":"notifications/cancelled","params":{"requestId":2}}`
		if got := send(call("1", "slow") + "\n" + call("2", "slow") + "\n" + ping + "\n" + cancel); got != ping+"\n"+cancel {
			t.Errorf("the server got %s", got)
		}
		wait(time.Minute)
		if server, host := r.server.take(), r.host.take(); server != call("1", "slow")+"\n" || host != "" {
			t.Errorf("the server got %q, and the host %q", server, host)
		}
		wait(time.Second)
		if got := r.host.take(); !strings.Contains(got, "timed out") {
			t.Errorf("the host got %q", got)
		}
	})
}

func TestOnlyAClearYesLetsACallPass(t *testing.T) {
	withGuard(t, 0, func(t *testing.T, r *rig, send func(string) string) {
		send(`{"id":0,"method":"initialize","params":{"capabilities":{"elicitation":{}}}}`)
		for answer, passes := range map[string]bool{
			`"result":{"action":"accept","content":{"allow":true}}`:  true,
			`"result":{"action":"accept","content":{"allow":false}}`: false,
			`"result":{"action":"accept","content":{}}`:              false,
			`"result":{"action":"cancel","content":{"allow":true}}`:  false,
			`"error":{"code":-32601}`:                                false,
		} {
			send(call("1", "ask"))
			reply := `{"id":` + gjson.Get(r.host.take(), "id").Raw + `,` + answer + `}`
			got := send(reply + "\n" + reply)
			refused := gjson.Get(r.host.take(), "result.isError").Bool()
			if passes && got != call("1", "ask") || !passes && got != "" || refused == passes {
				t.Errorf("%s: the server got %q; refused: %t", answer, got, refused)
			}
		}

		send(call("2", "ask"))
		id := gjson.Get(r.host.take(), "id")
		send(`{"method":"notifications/cancelled","params":{"requestId":2}}`)
		if got := r.host.take(); gjson.Get(got, "params.requestId").Str != id.Str {
			t.Errorf("the question is not withdrawn: %q", got)
		}
		if got := send(result(id.Raw, `{"action":"accept","content":{"allow":true}}`)); got != "" {
			t.Errorf("after a late yes, the server got %s", got)
		}
	})
}

func TestAYesIsForOneCallWithThoseArguments(t *testing.T) {
	withGuard(t, 0, func(t *testing.T, r *rig, send func(string) string) {
		stateless := func(arguments, more string) string {
			return `{"id":1,"method":"tools/call","params":{"name":"ask","arguments":` + arguments + more + `,"_meta":{` +
				`"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}}}`
		}
		send(stateless(`{"a":1,"b":2}`, ""))
		yes := `,"inputResponses":{"mcpform":{"action":"accept","content":{"allow":true}}},"requestState":` +
			gjson.Get(r.host.take(), "result.requestState").Raw
		for _, c := range []struct{ arguments, want string }{
			{`{"a":1,"b":3}`, ""}, {`{"b":2,"a":1}`, stateless(`{"b":2,"a":1}`, "")}, {`{"a":1,"b":2}`, ""},
		} {
			if got := send(stateless(c.arguments, yes)); got != c.want {
				t.Errorf("with %s the server got %q", c.arguments, got)
			}
		}
	})
}

// The server has a question of its own, for which a host of the newer protocol repeats the call.
func TestARealClientIsAskedOnceInEitherProtocol(t *testing.T) {
	for _, protocol := range []string{"2025-06-18", "2026-07-28"} {
		t.Run(protocol, func(t *testing.T) {
			server := mcp.NewServer(&mcp.Implementation{Name: "server"}, nil)
			mcp.AddTool(server, &mcp.Tool{Name: "ask"}, func(_ context.Context, req *mcp.CallToolRequest, _ any) (*mcp.CallToolResult, any, error) {
				if len(req.Params.InputResponses) == 0 {
					return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"own": &mcp.ElicitParams{Message: "The server's"}}}, nil, nil
				}
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "ran"}}}, nil, nil
			})
			fromHost, hostOut := io.Pipe()
			hostIn, toHost := io.Pipe()
			fromServer, serverOut := io.Pipe()
			serverIn, toServer := io.Pipe()
			guard := &byName{}
			r := New(toHost, toServer, Options{Guard: guard})
			go func() { _ = r.FromHost(fromHost) }()
			go func() { _ = r.FromServer(fromServer) }()
			go func() { _ = server.Run(t.Context(), &mcp.IOTransport{Reader: serverIn, Writer: serverOut}) }()

			var asked []string
			client := mcp.NewClient(&mcp.Implementation{Name: "host"}, &mcp.ClientOptions{
				ElicitationHandler: func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
					asked = append(asked, req.Params.Message)
					return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"allow": true}}, nil
				},
			})
			session, err := client.Connect(t.Context(), &mcp.IOTransport{Reader: hostIn, Writer: hostOut},
				&mcp.ClientSessionOptions{ProtocolVersion: protocol})
			if err != nil {
				t.Fatal(err)
			}
			defer session.Close()
			got, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "ask", Arguments: map[string]string{"text": "a\u202eb"}})
			if err != nil || got.IsError || session.InitializeResult().ProtocolVersion != protocol {
				t.Fatalf("got %+v, %v", got, err)
			}
			if want := "Sure?\n\n" + `ask {"text":"a\u202eb"}|The server's`; strings.Join(asked, "|") != want || guard.checks.Load() != 1 {
				t.Errorf("after %d checks, the questions were %q", guard.checks.Load(), asked)
			}
		})
	}
}
