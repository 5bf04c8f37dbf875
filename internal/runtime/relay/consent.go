package relay

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/mcpform/mcpform/internal/term"
)

const (
	// questionPrefix starts the ids and states of our own questions. A random part
	// follows, so that no server can use one.
	questionPrefix = "mcpform-guard-"
	// inputKey names our question among a result's input requests.
	inputKey = "mcpform"
	// maxShown is how many characters of a call's arguments a question shows.
	maxShown = 2000
)

// consent holds the questions that the user has yet to answer. Up to protocol
// 2025-11-25 a question is a request to the host. After that it is the call's
// result, and the host repeats the call with the answer.
type consent struct {
	mu sync.Mutex
	// hostAsks is set if the host's handshake says that it can show a form.
	hostAsks bool
	// waiting holds, by the id of a request, where its answer goes.
	waiting map[string]chan gjson.Result
	// due lists the calls that the host is expected to repeat, oldest first.
	due []repeat
}

// repeat is a call that has been answered with a request for input.
type repeat struct {
	callKey string
	// state is our own question's. It is empty if the call has passed, and the server asks.
	state string
}

func (c *consent) noteCapabilities(capabilities gjson.Result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.hostAsks = showsForms(capabilities)
}

// showsForms follows the specification, by which naming no mode means forms.
func showsForms(capabilities gjson.Result) bool {
	elicitation := capabilities.Get("elicitation")
	return elicitation.IsObject() && (elicitation.Get("form").Exists() || !elicitation.Get("url").Exists())
}

// isStateless reports whether a request is of the protocols that have no handshake.
func (m *message) isStateless() bool {
	return m.params.Get(`_meta.io\.modelcontextprotocol/protocolVersion`).Exists()
}

// ask lets the user decide on a call, or refuses it if the host cannot ask.
func (r *Relay) ask(ctx context.Context, c *heldCall, why string) {
	r.consent.mu.Lock()
	canAsk := r.consent.hostAsks
	r.consent.mu.Unlock()
	if c.isStateless() {
		canAsk = showsForms(c.params.Get(`_meta.io\.modelcontextprotocol/clientCapabilities`))
	}
	if !canAsk || !c.id.Exists() {
		r.refuse(c, why+" (This needs the user's consent, which this host cannot ask for.)")
		return
	}
	id := questionPrefix + rand.Text()
	request := `"method":"elicitation/create","params":` + form(c, why)
	if c.isStateless() {
		r.consent.expect(repeat{callKey: c.key(), state: id})
		r.answer(c, `{"resultType":"input_required","inputRequests":{"`+inputKey+`":{`+request+`}},"requestState":"`+id+`"}`)
		return
	}

	answered := r.consent.await(id)
	defer r.consent.forget(id)
	_ = r.tellHost(`{"jsonrpc":"2.0","id":"` + id + `",` + request + "}\n") // a host that is gone ends its input too
	select {
	case answer := <-answered:
		if ctx.Err() == nil {
			r.obey(c, answer)
		}
	case <-ctx.Done():
		_ = r.tellHost(`{"jsonrpc":"2.0","method":"` + methodCancel + `","params":{"requestId":"` + id + `"}}` + "\n")
	case <-r.hostEnded:
	}
}

// form returns the question about a call. It has a field to fill in, because
// some hosts accept an empty form without showing it.
func form(c *heldCall, why string) string {
	arguments := []rune(gjson.Get(c.arguments, "@ugly").Raw)
	shown := string(arguments)
	if len(arguments) > maxShown {
		shown = fmt.Sprintf("%s… (%d more characters)", string(arguments[:maxShown]), len(arguments)-maxShown)
	}
	message := fmt.Sprintf("%s\n\n%s %s", term.Safe(why), term.Safe(c.tool), term.Safe(shown))
	const schema = `{"type":"object","properties":{"allow":{"type":"boolean","title":"Allow this call"}},"required":["allow"]}`
	return `{"message":` + quote(message) + `,"requestedSchema":` + schema + `}`
}

// obey acts on the user's answer. Anything but a clear yes is a no.
func (r *Relay) obey(c *heldCall, answer gjson.Result) {
	if answer.Get("action").Str == "accept" && answer.Get("content.allow").Type == gjson.True {
		r.release(c)
		return
	}
	r.refuse(c, fmt.Sprintf("The user did not allow this call of %q.", c.tool))
}

// resume settles a call that the host repeats with the input that was asked
// for, and reports whether it was one. Such a call has been checked before.
func (r *Relay) resume(c *heldCall) bool {
	state, responses := c.params.Get("requestState"), c.params.Get("inputResponses")
	if !state.Exists() && !responses.Exists() {
		return false
	}
	if !strings.HasPrefix(state.Str, questionPrefix) {
		passed := r.consent.takeRepeat(repeat{callKey: c.key()})
		if passed {
			r.release(c)
		}
		return passed
	}
	// The server never asked, so it must not see the answer.
	c.message = newMessage(gjson.Parse(replaceMember(c.json.Raw, "params", func(params string) string {
		return without(params, "requestState", "inputResponses")
	})))
	asked := r.consent.takeRepeat(repeat{callKey: c.key(), state: state.Str})
	if asked {
		r.obey(c, responses.Get(inputKey))
	}
	return asked
}

func (c *consent) expect(call repeat) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.due) >= maxHeld {
		c.due = c.due[1:] // that call is checked afresh if it does come
	}
	c.due = append(c.due, call)
}

func (c *consent) takeRepeat(call repeat) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.Index(c.due, call)
	if i >= 0 {
		c.due = slices.Delete(c.due, i, i+1)
	}
	return i >= 0
}

func (c *consent) await(id string) <-chan gjson.Result {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting == nil {
		c.waiting = map[string]chan gjson.Result{}
	}
	c.waiting[id] = make(chan gjson.Result, 1)
	return c.waiting[id]
}

func (c *consent) forget(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.waiting, id)
}

// takeAnswer reports whether a host's reply is to a question of ours, even a withdrawn one.
func (c *consent) takeAnswer(reply message) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if answered, ok := c.waiting[reply.id.Str]; ok {
		answered <- reply.result
		delete(c.waiting, reply.id.Str)
	}
	return strings.HasPrefix(reply.id.Str, questionPrefix)
}
