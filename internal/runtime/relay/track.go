package relay

import (
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// track notes a message that goes to the server. It returns the request that
// now awaits a reply, if there is one that we care about. Only a call that the
// guard has let pass has a callKey.
func (r *Relay) track(m message, now time.Time, callKey string) *request {
	method := m.method.Str
	if method == methodCancel {
		r.called(r.pending.cancel(idKey(m.params.Get("requestId"))), now, 0, true)
	}
	if !m.id.Exists() || !m.method.Exists() {
		return nil
	}
	req := &request{call: method == methodCall, list: mayRead(method, methodList), start: now, callKey: callKey}
	switch {
	case req.call:
		var v [2]gjson.Result
		members(m.params, v[:], "name", "arguments")
		req.tool, req.bytes = strings.Clone(v[0].Str), len(v[1].Raw)+m.omitted
	case req.list:
		req.firstPage = m.params.Get("cursor").Type == gjson.Null
	case !r.readsLines():
		return nil
	}
	req.key = idKey(m.id)
	limited := req.call && r.opts.Timeout > 0
	if limited {
		req.rawID = strings.Clone(replyID(m.id))
	}
	if !r.pending.add(req, limited || req.list && r.filtering()) {
		return nil
	}
	return req
}

func (r *Relay) noteRequest(m message, now time.Time) { r.track(m, now, "") }

func (r *Relay) noteReply(m message, now time.Time) {
	if m.isReply() {
		r.answered(r.pending.take(idKey(m.id)), m, now)
	}
}

// answered tells the observer of the reply to req, which may be nil.
func (r *Relay) answered(req *request, reply message, now time.Time) {
	switch {
	case req == nil || r.opts.Observer == nil:
	case req.call:
		failed := reply.failure.Type != gjson.Null || reply.result.Get("isError").Type == gjson.True
		r.called(req, now, max(len(reply.result.Raw), len(reply.failure.Raw))+reply.omitted, failed)
	case req.list && reply.result.IsObject() && reply.omitted == 0:
		var tools []Definition
		for _, tool := range reply.result.Get("tools").ForEach {
			if name, plain := toolName(tool); plain {
				tools = append(tools, Definition{Tool: strings.Clone(name), Bytes: len(tool.Raw)})
			}
		}
		r.opts.Observer.Listed(req.firstPage, tools)
	}
}

// called tells the observer that req has ended, if it is a tool call.
func (r *Relay) called(req *request, now time.Time, bytesOut int, failed bool) {
	if req != nil && req.call && r.opts.Observer != nil {
		r.opts.Observer.Called(Call{
			Tool: req.tool, Start: req.start, Duration: now.Sub(req.start),
			BytesIn: req.bytes, BytesOut: bytesOut, Failed: failed,
		})
	}
}
