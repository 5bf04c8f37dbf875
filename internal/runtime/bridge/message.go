package bridge

import (
	"bytes"
	"errors"
	"fmt"
	"unsafe"

	"github.com/mcpform/mcpform/internal/runtime/jsonrpc"
)

// maxMessage is the largest message that a server may send.
const maxMessage = 64 << 20

var (
	errTooLarge = fmt.Errorf("the server sent a message over the limit of %d MiB", maxMessage>>20)
	errNotRPC   = errors.New("something that is not JSON-RPC")
)

type message = jsonrpc.Message

// parse reads one message or a batch of them. A copy would slow a long call, so they
// share the memory of data, which must not change afterwards.
func parse(data []byte) ([]*message, error) {
	data = bytes.TrimSpace(data)
	if len(data) == 0 {
		return nil, nil
	}
	messages, _ := jsonrpc.Parse(unsafe.String(&data[0], len(data)))
	if len(messages) == 0 || !jsonrpc.Valid(data) {
		return nil, errNotRPC
	}
	for _, m := range messages {
		// Some servers leave out a result that is empty, or the id of an error.
		answers := m.Error.Exists() || m.ID != "" && (m.Plain || m.Result.Exists())
		if m.IsReply() && !answers {
			return nil, errNotRPC
		}
	}
	return messages, nil
}
