// Package jsonrpc reads and writes MCP's JSON-RPC messages, and pairs replies with
// requests. A message is read in place, so that it can travel on as the bytes it came in.
package jsonrpc

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"

	fastjson "github.com/segmentio/encoding/json"
	"github.com/tidwall/gjson"
)

// The methods that mcpform acts on.
const (
	Initialize  = "initialize"
	Initialized = "notifications/initialized"
	Cancelled   = "notifications/cancelled"
	Discover    = "server/discover"
	Listen      = "subscriptions/listen"
	ListTools   = "tools/list"
	CallTool    = "tools/call"
)

// Message is the outer layer of one message.
type Message struct {
	Raw string
	// ID is JSON text, or "" if there is none. Compare ids by [Key].
	ID                    string
	Method                string
	Params, Result, Error gjson.Result
	// Plain is set if every JSON parser finds these same members.
	Plain bool
}

// Valid reports whether data is one JSON value. On a long string it is up to a hundred
// times as fast as encoding/json.
func Valid(data []byte) bool {
	// The fast parser recurses without limit, and the stack easily holds this much.
	const safeDepth = 100_000
	if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) > safeDepth {
		return json.Valid(data)
	}
	return fastjson.Valid(data)
}

// Parse returns a line's message, or those of its batch. It does not validate.
func Parse(line string) (messages []*Message, batch bool) {
	root := gjson.Parse(line)
	if !root.IsArray() {
		return []*Message{New(line)}, false
	}
	for _, item := range root.ForEach {
		messages = append(messages, New(item.Raw))
	}
	return messages, true
}

// New reads one message. It does not validate.
func New(raw string) *Message {
	var v [5]gjson.Result
	plain := Members(gjson.Parse(raw), v[:], "id", "method", "params", "result", "error")
	id, method := v[0], v[1]
	plain = plain && (!method.Exists() || method.Type == gjson.String)
	return &Message{Raw: raw, ID: id.Raw, Method: method.Str, Params: v[2], Result: v[3], Error: v[4], Plain: plain}
}

// HasID reports whether m has an id that is not null.
func (m *Message) HasID() bool { return m.ID != "" && m.ID != "null" }

// IsRequest reports whether m awaits a reply.
func (m *Message) IsRequest() bool { return m.Method != "" && m.HasID() }

// IsReply reports whether m is neither a request nor a notification.
func (m *Message) IsReply() bool { return m.Method == "" }

// Failed reports whether m is a reply with an error.
func (m *Message) Failed() bool { return m.Error.Type != gjson.Null }

// CancelledID returns the id that a [Cancelled] notification names.
func (m *Message) CancelledID() string { return m.Params.Get("requestId").Raw }

// Version is the protocol version that a request of 2026-07-28 or later carries.
// Earlier ones agree on it in the handshake, and give "".
func (m *Message) Version() string {
	return m.Params.Get(`_meta.io\.modelcontextprotocol/protocolVersion`).Str
}

// Key is equal for ids that are equal in JSON, such as 1 and 1.0, and tells 1 from "1".
func Key(id string) string {
	switch value := gjson.Parse(id); {
	case value.Type == gjson.String:
		return `"` + value.Str
	case value.Type == gjson.Number && strings.ContainsAny(id, ".eE"):
		return strconv.FormatFloat(value.Num, 'f', -1, 64)
	}
	return strings.Clone(id) // a key must not keep the whole line alive
}
