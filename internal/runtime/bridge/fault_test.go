package bridge

import (
	"net/http"
	"strings"
	"testing"

	"github.com/mcpform/mcpform/internal/runtime/jsonrpc"
)

func TestTheBridgesOwnErrorCarriesItsStatusAndReason(t *testing.T) {
	t.Parallel()
	locked := script(t, func(w http.ResponseWriter, _ *http.Request, _ *message) { w.WriteHeader(http.StatusUnauthorized) })
	for _, transport := range []string{"http", "sse", "ws"} {
		h := newHost(t, Config{Transport: transport, URL: locked})
		h.send(initialize)
		fault := ReadFault([]byte(jsonrpc.New(h.expect()).Error.Get("data").Raw))
		if fault.Status != http.StatusUnauthorized || !strings.HasPrefix(fault.Reason, "the server answered") {
			t.Errorf("%s: %+v", transport, fault)
		}
	}
	if fault := ReadFault([]byte(`{"httpStatus":401}`)); fault != (Fault{}) {
		t.Errorf("a server's own data gave %+v", fault)
	}
}

func TestAnIDIsFoundHoweverTheServerWritesIt(t *testing.T) {
	eachFlavour(t, func(t *testing.T, r *remote) {
		h := r.host(t)
		h.send(`{"jsonrpc":"2.0","id":7.0,"method":"tools/call","params":{"name":"echo","arguments":{"text":"x"}` + h.meta + `}}`)
		h.expect(`"id":7,"result"`)
	})
}
