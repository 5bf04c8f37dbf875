package bridge

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/mcpform/mcpform/internal/runtime/jsonrpc"
)

const notRepeated = "the tool may have run, so the call was not repeated"

// Fault is the data of an error that the bridge gives in place of the server's answer.
type Fault struct {
	// Reason is the error's message without the connector's id.
	Reason string `json:"mcpformReason"`
	// Status is the HTTP status behind it, if there is one.
	Status int `json:"httpStatus,omitempty"`
}

// ReadFault reads the data of a JSON-RPC error. It returns the zero Fault for a server's own.
func ReadFault(data []byte) Fault {
	var f Fault
	if err := json.Unmarshal(data, &f); err != nil || f.Reason == "" {
		return Fault{}
	}
	return f
}

// explain turns an error into the answer to m. The server's own JSON-RPC error
// is kept, because hosts negotiate the protocol version by it.
func (c *Conn) explain(m *message, err error) *message {
	refusal := statusOf(err)
	if refusal.rpc.Exists() {
		return jsonrpc.ErrorReply(m.ID, refusal.rpc.Raw)
	}
	reason := c.client.Log.Mask(err.Error())
	if m.Method == jsonrpc.CallTool {
		if errors.Is(err, errBroken) || refusal.code >= http.StatusInternalServerError {
			reason += "; " + notRepeated
		}
		// No data, since a host may show it to the model beside the same words.
		return jsonrpc.Failure(m.ID, jsonrpc.CodeInternal, c.log.Prefix()+reason)
	}
	if e, ok := errors.AsType[unsent](err); ok {
		refusal = statusOf(e.error)
	}
	data, _ := json.Marshal(Fault{reason, refusal.code}) // a string and a number can always be encoded
	text := jsonrpc.Quote(c.log.Prefix() + reason)
	return jsonrpc.ErrorReply(m.ID, fmt.Sprintf(`{"code":%d,"message":%s,"data":%s}`, jsonrpc.CodeInternal, text, data))
}

// masked returns an error answer without the credentials that the server quoted in it.
func (c *Conn) masked(m *message) *message {
	text := c.client.Log.Mask(m.Error.Raw)
	switch {
	case text == m.Error.Raw:
		return m
	case jsonrpc.Valid([]byte(text)):
		return jsonrpc.ErrorReply(m.ID, text)
	}
	return jsonrpc.Failure(m.ID, jsonrpc.CodeInternal, text)
}
