package jsonrpc

import (
	"fmt"

	"github.com/tidwall/gjson"
)

// JSON-RPC's error codes, and two of MCP's.
const (
	CodeParse          = -32700
	CodeInvalidRequest = -32600
	CodeNoMethod       = -32601
	CodeInvalidParams  = -32602
	CodeInternal       = -32603
	CodeTimeout        = -32001
	CodeHeaderMismatch = -32020
)

// Quote returns text as a JSON string.
func Quote(text string) string { return string(gjson.AppendJSONString(nil, text)) }

// Request builds a request, or with no id a notification. The id and params are JSON text, or "".
func Request(id, method, params string) *Message {
	raw := `{"jsonrpc":"2.0","method":` + Quote(method)
	if id != "" {
		raw += `,"id":` + id
	}
	if params != "" {
		raw += `,"params":` + params
	}
	return New(raw + "}")
}

// Cancel builds the notification that gives up a request.
func Cancel(id, reason string) *Message {
	return Request("", Cancelled, `{"requestId":`+replyID(id)+`,"reason":`+Quote(reason)+`}`)
}

// Reply builds the reply that carries a result, which is JSON text.
func Reply(id, result string) *Message {
	return New(`{"jsonrpc":"2.0","id":` + replyID(id) + `,"result":` + result + `}`)
}

// ErrorReply builds the reply that carries an error object, which is JSON text.
func ErrorReply(id, object string) *Message {
	return New(`{"jsonrpc":"2.0","id":` + replyID(id) + `,"error":` + object + `}`)
}

// Failure builds the reply that carries an error of our own.
func Failure(id string, code int, text string) *Message {
	return ErrorReply(id, fmt.Sprintf(`{"code":%d,"message":%s}`, code, Quote(text)))
}

// replyID returns null in place of an id that is neither a string nor a number.
func replyID(id string) string {
	if kind := gjson.Parse(id).Type; (kind == gjson.String || kind == gjson.Number) && Valid([]byte(id)) {
		return id
	}
	return "null"
}
