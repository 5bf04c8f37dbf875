package bridge

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/segmentio/encoding/json"
)

const (
	// maxMessage is the largest message that a server may send.
	maxMessage = 64 << 20
	// safeDepth is as much nesting as the stack easily holds.
	safeDepth = 100_000
)

var (
	errTooLarge = fmt.Errorf("the server sent a message over the limit of %d MiB", maxMessage>>20)
	errNotRPC   = errors.New("something that is not JSON-RPC")
)

const (
	methodInitialize  = "initialize"
	methodInitialized = "notifications/initialized"
	methodCancelled   = "notifications/cancelled"
	methodDiscover    = "server/discover"
	methodListen      = "subscriptions/listen"
	methodListTools   = "tools/list"
	methodCallTool    = "tools/call"

	codeParse          = -32700
	codeInvalidRequest = -32600
	codeNoMethod       = -32601
	codeInvalidParams  = -32602
	codeInternal       = -32603
	codeHeaderMismatch = -32020
)

// message is a JSON-RPC message. It travels as the bytes it came in.
type message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  json.RawMessage `json:"error"`

	raw []byte
}

// params are the fields of a message's parameters that the bridge acts on.
type params struct {
	Name      string          `json:"name"`
	URI       string          `json:"uri"`
	TaskID    string          `json:"taskId"`
	RequestID json.RawMessage `json:"requestId"`
	Arguments json.RawMessage `json:"arguments"`
	Meta      json.RawMessage `json:"_meta"`
}

// rpcError is the "error" member of an answer.
type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// decode reads JSON as a T that shares data's memory. Names match by case, as
// they do for the host and the server.
func decode[T any](data []byte) (T, bool) {
	var v T
	rest, err := json.Parse(data, &v, json.DontCopyRawMessage|json.DontMatchCaseInsensitiveStructFields)
	return v, err == nil && len(rest) == 0
}

// parse reads one message or a batch of them, and keeps data.
func parse(data []byte) ([]*message, error) {
	data = bytes.TrimSpace(data)
	if len(data) == 0 {
		return nil, nil
	}
	// The fast parser recurses without limit; the standard one refuses deep nesting.
	if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) > safeDepth && !stdjson.Valid(data) {
		return nil, errNotRPC
	}
	items := []json.RawMessage{data}
	if data[0] == '[' {
		if items, _ = decode[[]json.RawMessage](data); len(items) == 0 {
			return nil, errNotRPC
		}
	}
	messages := make([]*message, len(items))
	for i, item := range items {
		m, ok := decode[message](item)
		if !ok || m.Method == "" && m.ID == nil && m.Error == nil {
			return nil, errNotRPC
		}
		m.raw = item
		messages[i] = &m
	}
	return messages, nil
}

func (m *message) isAnswer() bool  { return m.Method == "" }
func (m *message) isRequest() bool { return m.Method != "" && present(m.ID) }
func (m *message) failed() bool    { return present(m.Error) }

func present(value json.RawMessage) bool { return len(value) > 0 && string(value) != "null" }

// params leaves out what is malformed; judging that is the server's business.
func (m *message) params() params {
	p, _ := decode[params](m.Params)
	return p
}

// version is the protocol version that a message of 2026-07-28 or later
// carries. Earlier ones agree on it in the handshake, and give "".
func (m *message) version() string {
	meta, _ := decode[struct {
		Version string `json:"io.modelcontextprotocol/protocolVersion"`
	}](m.params().Meta)
	return meta.Version
}

// line is m as a stdio frame. In valid JSON a line break is only ever spacing.
func (m *message) line() []byte {
	line := append(make([]byte, 0, len(m.raw)+1), m.raw...)
	for _, lineBreak := range []string{"\n", "\r"} {
		if bytes.IndexByte(line, lineBreak[0]) >= 0 {
			line = bytes.ReplaceAll(line, []byte(lineBreak), nil)
		}
	}
	return append(line, '\n')
}

// key identifies an id however a peer chose to escape it.
func key(id json.RawMessage) string {
	if bytes.HasPrefix(id, []byte(`"`)) {
		s, _ := decode[string](id)
		return strconv.Quote(s)
	}
	return string(id)
}

func quote(s string) []byte { return json.AppendEscape(nil, s, 0) }

// request builds a request, or with no id a notification.
func request(id json.RawMessage, method string, params json.RawMessage) *message {
	raw := fmt.Appendf(nil, `{"jsonrpc":"2.0","method":%s`, quote(method))
	if id != nil {
		raw = fmt.Appendf(raw, `,"id":%s`, id)
	}
	if params != nil {
		raw = fmt.Appendf(raw, `,"params":%s`, params)
	}
	return &message{ID: id, Method: method, Params: params, raw: append(raw, '}')}
}

// refusal builds the answer that carries an error object.
func refusal(id, object json.RawMessage) *message {
	if id == nil {
		id = json.RawMessage("null")
	}
	return &message{ID: id, Error: object, raw: fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":%s}`, id, object)}
}

func failure(id json.RawMessage, code int, text string) *message {
	return refusal(id, fmt.Appendf(nil, `{"code":%d,"message":%s}`, code, quote(text)))
}
