package relay

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// Guard decides on tool calls before the server sees them.
type Guard interface {
	// Hides reports whether the tool is left out of every list.
	Hides(tool string) bool
	// Covers reports whether a call of the tool must be checked.
	Covers(tool string) bool
	// Check may take long, and is called concurrently.
	Check(ctx context.Context, tool string, arguments []byte) Verdict
}

// Verdict is a guard's word on one call. The zero value lets the call pass.
type Verdict struct {
	// Refusal tells the model why the call is not made.
	Refusal string
	// Question, if there is no refusal, tells why the user must agree first.
	Question string
}

// maxHeld bounds the calls that wait for a guard or for the user.
const maxHeld = 256

// heldCall is a call that the server must not see until the guard lets it pass.
type heldCall struct {
	message
	inBatch   bool
	tool      string
	arguments string
	cancel    context.CancelFunc
}

// heldCalls are the calls that wait. Other messages pass meanwhile.
type heldCalls struct {
	mu    sync.Mutex
	calls map[*heldCall]bool
	// running counts the goroutines that decide on them.
	running sync.WaitGroup
}

// CallKey is equal for calls of one tool whose arguments mean the same in JSON.
func CallKey(tool string, arguments []byte) string {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(arguments))
	decoder.UseNumber()
	if decoder.Decode(&value) == nil {
		arguments, _ = json.Marshal(value) // it sorts the keys, and what was decoded can be encoded
	}
	sum := sha256.Sum256(append([]byte(tool+"\x00"), arguments...))
	return hex.EncodeToString(sum[:16])
}

func (c *heldCall) key() string { return CallKey(c.tool, []byte(c.arguments)) }

// intercept reports whether a host's message is the guard's business, and so is not for the server yet.
func (r *Relay) intercept(m message, inBatch bool) bool {
	switch {
	case r.opts.Guard == nil:
		return false
	case m.isReply():
		return r.consent.takeAnswer(m)
	case m.method.Str == methodInitialize:
		r.consent.noteCapabilities(m.params.Get("capabilities"))
	case m.method.Str == methodCancel:
		// The server is told too, since the call may have been sent just now.
		key := idKey(m.params.Get("requestId"))
		r.held.cancel(func(c *heldCall) bool { return idKey(c.id) == key })
	case mayRead(m.method.Str, methodCall):
		tool, _ := toolName(m.params) // the filter has refused an unclear one
		if r.opts.Guard.Covers(tool) {
			r.hold(&heldCall{message: m, inBatch: inBatch, tool: tool})
			return true
		}
	}
	return false
}

// hold decides on a call in the background.
func (r *Relay) hold(c *heldCall) {
	var arguments [1]gjson.Result
	if !members(c.params, arguments[:], "arguments") {
		r.refuse(c, `mcpform guards this tool, and needs "params" to hold "arguments" once, in lower case.`)
		return
	}
	c.arguments = arguments[0].Raw
	if arguments[0].Type == gjson.Null {
		c.arguments = "{}"
	}
	ctx, cancel := context.WithCancel(context.Background())
	c.cancel = cancel
	if !r.held.add(c) {
		cancel()
		r.refuse(c, "Too many calls are waiting for this server's guards, so this one is blocked.")
		return
	}
	r.held.running.Go(func() {
		defer cancel()
		defer r.held.remove(c)
		r.decide(ctx, c)
	})
}

// decide answers a held call, or sends it to the server.
func (r *Relay) decide(ctx context.Context, c *heldCall) {
	if r.resume(c) {
		return
	}
	verdict := r.opts.Guard.Check(ctx, c.tool, []byte(c.arguments))
	switch {
	case ctx.Err() != nil: // the host has given the call up
	case verdict.Refusal != "":
		r.refuse(c, verdict.Refusal)
	case verdict.Question != "":
		r.ask(ctx, c, verdict.Question)
	default:
		r.release(c)
	}
}

// release sends a held call to the server. Its time limit starts now.
func (r *Relay) release(c *heldCall) {
	req := r.track(c.message, time.Now(), c.key())
	_ = r.tellServer(joinLine([]string{c.json.Raw}, c.inBatch)) // the server's exit ends the connection, not a failed write
	r.limit(req)
}

// refuse answers with a failed result, since hosts show the model that text more reliably than an error's.
func (r *Relay) refuse(c *heldCall, reason string) {
	result := `"content":[{"type":"text","text":` + quote(reason) + `}],"isError":true`
	if c.isStateless() {
		result += `,"resultType":"complete"`
	}
	r.answer(c, "{"+result+"}")
}

func (r *Relay) answer(c *heldCall, result string) {
	if c.id.Exists() {
		reply := `{"jsonrpc":"2.0","id":` + replyID(c.id) + `,"result":` + result + `}`
		_ = r.tellHost(joinLine([]string{reply}, c.inBatch)) // a host that is gone ends its input too
	}
}

// without returns an object less the members of these names.
func without(object string, names ...string) string {
	var kept []string
	for key, value := range gjson.Parse(object).ForEach {
		dropped := false
		for _, name := range names {
			dropped = dropped || mayRead(key.Str, name)
		}
		if !dropped {
			kept = append(kept, key.Raw+":"+value.Raw)
		}
	}
	return "{" + strings.Join(kept, ",") + "}"
}

// add reports whether there was room for the call.
func (h *heldCalls) add(c *heldCall) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.calls) >= maxHeld {
		return false
	}
	if h.calls == nil {
		h.calls = map[*heldCall]bool{}
	}
	h.calls[c] = true
	return true
}

func (h *heldCalls) remove(c *heldCall) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.calls, c)
}

func (h *heldCalls) cancel(which func(*heldCall) bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for c := range h.calls {
		if which(c) {
			c.cancel()
		}
	}
}
