package relay

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// withTimeout runs test on a fake clock, with a relay whose limit is a second.
func withTimeout(t *testing.T, test func(r *rig, send func(string))) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Options{Timeout: time.Second})
		in, host := io.Pipe()
		go func() { _ = r.FromHost(in) }()
		test(r, func(line string) {
			if _, err := io.WriteString(host, line+"\n"); err != nil {
				t.Fatal(err)
			}
			synctest.Wait()
			r.server.take()
		})
		_ = host.Close()
		synctest.Wait()
		r.Close()
	})
}

func wait(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestATimeoutAnswersCancelsAndDropsTheLateReply(t *testing.T) {
	withTimeout(t, func(r *rig, send func(string)) {
		send(call(`"7"`, "slow"))
		wait(999 * time.Millisecond)
		send(call("7", "quick"))
		if got := r.host.take(); got != "" {
			t.Errorf("before the limit, the host got %q", got)
		}
		wait(time.Millisecond)
		const reason = `"Tool \"slow\" timed out after 1000 ms (the connector's timeoutMs in mcpform)"`
		if got, want := r.host.take(), `{"jsonrpc":"2.0","id":"7","error":{"code":-32001,"message":`+reason+"}}\n"; got != want {
			t.Errorf("the host got %q", got)
		}
		if got, want := r.server.take(), `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"7","reason":`+reason+"}}\n"; got != want {
			t.Errorf("the server got %q", got)
		}
		send(`{"method":"notifications/cancelled","params":{"requestId":"7"}}`)
		ownRequest := `{"id":"7","method":"ping"}` + "\n"
		got := r.reply(ownRequest + "[" + result(`"7"`, "{}") + "," + result("7", "{}") + "]\n")
		if want := ownRequest + "[" + result("7", "{}") + "]\n"; got != want {
			t.Errorf("the host got %q", got)
		}
		wait(time.Minute)
		r.wantCalls(Call{Tool: "slow", BytesIn: 2, Failed: true}, Call{Tool: "quick", BytesIn: 2, BytesOut: 2})
	})
}

func TestOnlyOpenToolCallsTimeOut(t *testing.T) {
	withTimeout(t, func(r *rig, send func(string)) {
		send(`{"id":1,"method":"initialize"}`)
		send(`{"id":2,"method":"tools/list"}`)
		send(call("3", "answered"))
		r.reply(result("3", "{}") + "\n")
		send(call("4", "cancelled"))
		send(`{"method":"notifications/cancelled","params":{"requestId":4}}`)
		wait(time.Hour)
		if got := r.host.take() + r.server.take(); got != "" {
			t.Errorf("the relay wrote %q", got)
		}
	})
}

func TestAnIDCanBeUsedAgainAfterATimeout(t *testing.T) {
	for _, again := range []string{call("1", "quick"), `{"id":1,"method":"ping"}`} {
		withTimeout(t, func(r *rig, send func(string)) {
			send(call("1", "slow"))
			wait(time.Second)
			r.host.take()
			send(again)
			if reply := result("1", "{}") + "\n"; r.reply(reply) != reply {
				t.Errorf("the reply to %s was dropped", again)
			}
		})
	}
}

func TestCallsTimeOutWhenTheServerHasStoppedReading(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var host inbox
		stuck, server := io.Pipe()
		r := New(&host, server, Options{Timeout: time.Second})
		if err := r.FromHost(strings.NewReader(call("1", "a") + "\n" + call("2", "b") + "\n")); err != nil {
			t.Fatal(err)
		}
		wait(time.Second)
		if got := host.take(); strings.Count(got, "timed out") != 2 {
			t.Errorf("the host got %q", got)
		}
		_ = stuck.Close()
	})
}
