package bridge

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/mcpform/mcpform/internal/runtime/secrets"
)

func TestACredentialThatTheServerEchoesIsMaskedInAnySpelling(t *testing.T) {
	c, err := newClient(Config{
		URL:    "https://h.example/mcp/q7Zp2Lx9Vt4Kb8Nw3Rj6/streaming?key=in%20query",
		Header: http.Header{"Authorization": {"Bearer tok/CANARY+abc=="}, "Cookie": {"theme=dark; sid=cookie-value"}},
		Log:    secrets.NewMasker(io.Discard),
	})
	if err != nil {
		t.Fatal(err)
	}
	echoed := []string{`tok\/CANARY+abc==`, "tok%2FCANARY%2Babc%3D%3D", "cookie-value", "q7Zp2Lx9Vt4Kb8Nw3Rj6", "in+query"}
	got := c.Log.Mask("streaming failed: " + strings.Join(echoed, " "))
	if want := "streaming failed: *** *** *** *** ***"; got != want {
		t.Errorf("got %s", got)
	}
}
