package relay

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// JSON-RPC's error codes, and the one that MCP's SDKs give a timeout.
const (
	codeParse   = -32700
	codeRequest = -32600
	codeParams  = -32602
	codeTimeout = -32001
)

// refusal is why a message must not reach the server.
type refusal struct {
	code int
	text string
}

func isBlank(line string) bool { return strings.Trim(line, " \t\r\n") == "" }

// passRequests passes on one line from the host, less what the filter refuses and the guard holds.
func (r *Relay) passRequests(line string) error {
	if isBlank(line) {
		return r.tellServer(line)
	}
	now := time.Now()
	if r.filtering() {
		// A lenient server might find a call where we find none: in a comment,
		// after a first value, or spread over lines.
		if !json.Valid([]byte(line)) {
			id := replyID(gjson.Get(line, "id"))
			return r.tellHost(errorReply(id, codeParse, "mcpform filters this server's tools and passes only valid JSON, one message a line") + "\n")
		}
		// In valid JSON a CR is white space, but Python ends a line there.
		body := strings.TrimRight(line, "\r\n")
		if strings.Contains(body, "\r") {
			line = strings.ReplaceAll(body, "\r", " ") + line[len(body):]
		}
	}
	messages, batch := parse(line)
	var passed, replies []string
	var calls []*request
	for _, m := range messages {
		why := r.judge(m)
		if why == nil {
			if held := r.intercept(m, batch); held {
				continue
			}
		}
		switch {
		case why == nil:
			passed = append(passed, m.json.Raw)
			calls = append(calls, r.track(m, now, ""))
		case m.id.Exists() || why.code == codeRequest:
			replies = append(replies, errorReply(replyID(m.id), why.code, why.text))
		}
	}
	if len(passed) < len(messages) {
		line = joinLine(passed, batch)
	}
	if line != "" {
		if err := r.tellServer(line); err != nil {
			return err
		}
	}
	for _, req := range calls {
		r.limit(req) // only now, so that no cancellation overtakes its call
	}
	if len(replies) == 0 {
		return nil
	}
	return r.tellHost(joinLine(replies, batch))
}

func replyID(id gjson.Result) string {
	if (id.Type == gjson.String || id.Type == gjson.Number) && json.Valid([]byte(id.Raw)) {
		return id.Raw
	}
	return "null"
}

// judge refuses a call to a hidden tool, and whatever a server could take for one.
func (r *Relay) judge(m message) *refusal {
	if !r.filtering() {
		return nil
	}
	if !m.plain || m.method.Exists() && m.method.Type != gjson.String {
		return &refusal{codeRequest, "mcpform filters this server's tools and passes only objects whose members are named once, in lower case"}
	}
	if !mayRead(m.method.Str, methodCall) {
		return nil
	}
	name, plain := toolName(m.params)
	switch {
	case !plain:
		return &refusal{codeParams, `mcpform filters this server's tools and needs "params" to hold one "name" of plain text`}
	case !r.opts.Filter.Allows(name):
		return &refusal{codeParams, fmt.Sprintf("Unknown tool %q: the connector's tools setting in mcpform hides it", name)}
	}
	return nil
}

// toolName returns the name in a call's params or a tool's definition, and
// whether everyone reads that same name there.
func toolName(obj gjson.Result) (name string, plain bool) {
	var v [1]gjson.Result
	plain = members(obj, v[:], "name")
	unclear := func(r rune) bool { return r == utf8.RuneError || unicode.IsControl(r) }
	return v[0].Str, plain && v[0].Type == gjson.String && !strings.ContainsFunc(v[0].Str, unclear)
}

// passReplies passes on one line from the server, less late replies and hidden tools.
func (r *Relay) passReplies(line string) error {
	if r.filtering() && r.pending.listing() && !isBlank(line) && !json.Valid([]byte(line)) {
		// It may be a piece of the list, which a lenient host would put together.
		if r.opts.Log != nil {
			_, _ = io.WriteString(r.opts.Log, "mcpform: held back a line that is not JSON: "+line) // a log is no reason to stop
		}
		return nil
	}
	now := time.Now()
	messages, batch := parse(line)
	var passed []string
	changed := false
	for _, m := range messages {
		raw, keep := r.vet(m, now)
		if keep {
			passed = append(passed, raw)
		}
		changed = changed || !keep || raw != m.json.Raw
	}
	if changed {
		line = joinLine(passed, batch)
	}
	if line == "" {
		return nil
	}
	return r.tellHost(line)
}

// vet returns a server's message as the host may see it.
func (r *Relay) vet(m message, now time.Time) (raw string, keep bool) {
	var req *request
	listing := r.pending.listing()
	if m.isReply() {
		req = r.pending.take(idKey(m.id))
	}
	if req != nil && req.expired {
		return "", false
	}
	// Hosts match ids loosely, so any result may pass for the list unless it is
	// known to answer something else.
	if r.filtering() && m.result.Exists() && (req == nil || req.shared || listing) {
		m = newMessage(gjson.Parse(r.hideTools(m.json.Raw)))
	}
	if req != nil && req.callKey != "" && m.result.Get("resultType").Str == "input_required" {
		r.consent.expect(repeat{callKey: req.callKey})
	}
	r.answered(req, m, now)
	return m.json.Raw, true
}

func (r *Relay) shows(tool string) bool {
	return r.opts.Filter.Allows(tool) && (r.opts.Guard == nil || !r.opts.Guard.Hides(tool))
}

// hideTools removes the hidden tools from a reply, and keeps every other byte.
func (r *Relay) hideTools(reply string) string {
	return replaceMember(reply, "result", func(result string) string {
		return replaceMember(result, "tools", func(tools string) string {
			list := gjson.Parse(tools)
			if !list.IsArray() {
				return tools
			}
			var shown []string
			hidden := false
			for _, tool := range list.ForEach {
				if name, plain := toolName(tool); plain && r.shows(name) {
					shown = append(shown, tool.Raw)
				} else {
					hidden = true
				}
			}
			if !hidden {
				return tools
			}
			return "[" + strings.Join(shown, ",") + "]"
		})
	})
}

// replaceMember has f replace each value in obj that a parser may take for name's.
func replaceMember(obj, name string, f func(string) string) string {
	var b strings.Builder
	done := 0
	for key, value := range gjson.Parse(obj).ForEach {
		// Index is off only in broken JSON.
		if mayRead(key.Str, name) && value.Index >= done && strings.HasPrefix(obj[value.Index:], value.Raw) {
			b.WriteString(obj[done:value.Index])
			b.WriteString(f(value.Raw))
			done = value.Index + len(value.Raw)
		}
	}
	return b.String() + obj[done:]
}
