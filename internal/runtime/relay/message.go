package relay

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	methodInitialize = "initialize"
	methodCall       = "tools/call"
	methodList       = "tools/list"
	methodCancel     = "notifications/cancelled"
)

// message is the outer layer of one JSON-RPC message.
type message struct {
	json                                gjson.Result
	id, method, params, result, failure gjson.Result
	// plain is whether every JSON parser finds these same members.
	plain bool
	// omitted counts the bytes that an outline has left out.
	omitted int
}

// parse returns a line's message, or those of its batch. It does not validate.
func parse(line string) (messages []message, batch bool) {
	root := gjson.Parse(line)
	if !root.IsArray() {
		return []message{newMessage(root)}, false
	}
	for _, item := range root.ForEach {
		messages = append(messages, newMessage(item))
	}
	return messages, true
}

func newMessage(json gjson.Result) message {
	var v [5]gjson.Result
	plain := members(json, v[:], "id", "method", "params", "result", "error")
	return message{json: json, id: v[0], method: v[1], params: v[2], result: v[3], failure: v[4], plain: plain}
}

// members puts the named members of obj in values. It reports whether obj is an
// object that has each of them once at most, spelled exactly.
func members(obj gjson.Result, values []gjson.Result, names ...string) (plain bool) {
	if !obj.IsObject() {
		return false
	}
	plain = true
	for key, value := range obj.ForEach {
		read := beforeNUL(key.Str)
		for i, name := range names {
			if strings.EqualFold(read, name) {
				plain = plain && key.Str == name && !values[i].Exists()
				values[i] = value
			}
		}
	}
	return plain
}

// mayRead reports whether some parser reads text as word: Go's ignores case, and
// those in C stop at a NUL.
func mayRead(text, word string) bool { return strings.EqualFold(beforeNUL(text), word) }

func beforeNUL(text string) string {
	text, _, _ = strings.Cut(text, "\x00")
	return text
}

func (m *message) isReply() bool { return m.id.Exists() && !m.method.Exists() }

// idKey is equal for ids that are equal in JSON, and tells 1 from "1".
func idKey(id gjson.Result) string {
	switch {
	case id.Type == gjson.String:
		return `"` + id.Str
	case id.Type == gjson.Number && strings.ContainsAny(id.Raw, ".eE"):
		return strconv.FormatFloat(id.Num, 'f', -1, 64)
	}
	return strings.Clone(id.Raw) // not to keep the whole line alive
}

func errorReply(id string, code int, text string) string {
	return `{"jsonrpc":"2.0","id":` + id + `,"error":{"code":` + strconv.Itoa(code) + `,"message":` + quote(text) + `}}`
}

func quote(text string) string { return string(gjson.AppendJSONString(nil, text)) }

// joinLine is the line that holds the messages, or "" if there are none.
func joinLine(messages []string, batch bool) string {
	switch {
	case len(messages) == 0:
		return ""
	case batch:
		return "[" + strings.Join(messages, ",") + "]\n"
	}
	return strings.TrimRight(messages[0], "\r\n") + "\n"
}
