//go:build conformance && unix

package conformance

import (
	"encoding/pem"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/mcpform/mcpform/test/conformance/harness"
	"github.com/mcpform/mcpform/test/conformance/recorder"
	"github.com/mcpform/mcpform/test/oauthtest"
)

func TestCodexListsToolsOverSSEAndWebSocket(t *testing.T) {
	h := harness.NewHome(t)
	host := h.Open("codex")
	notes := h.Apply("user", "codex", map[string]harness.Def{"events": h.NewServer().Remote("sse"), "socket": h.NewServer().Remote("ws")})
	run := host.Connect()
	for _, id := range []string{"events", "socket"} {
		if !slices.ContainsFunc(notes, func(n harness.Note) bool { return n.Connector == id && n.Level == "emulated" }) {
			t.Errorf("the plan does not say that %s is emulated: %v", id, notes)
		}
		for _, tool := range recorder.Tools() {
			if !run.Offers(id, tool) {
				t.Errorf("Codex does not offer %s of %s:\n%s", tool, id, run.Output)
			}
		}
	}
}

// Codex strips the environment, so this also proves that the entries forward
// what the keyring and a private CA need.
func TestCodexUsesALoginAStoredTokenAndAPrivateCA(t *testing.T) {
	h := harness.NewHome(t)
	startGnomeKeyring(t, h)
	installBrowser(t, h)
	host, guarded, log := h.Open("codex"), oauthtest.NewServer(), recorder.Log(h.Path("~/private.jsonl"))
	t.Cleanup(guarded.Close)
	private := httptest.NewTLSServer(recorder.NewHandler(log))
	t.Cleanup(private.Close)
	h.Write("~/ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: private.Certificate().Raw})))
	h.Setenv("NODE_EXTRA_CA_CERTS", h.Path("~/ca.pem"))
	storeSecret(t, h, "TOKEN", "stored-token")
	h.Apply("user", "codex", map[string]harness.Def{
		"guarded": {Transport: "sse", URL: guarded.URL + "/sse", Auth: map[string]string{"type": "oauth"}},
		"private": {Transport: "http", URL: private.URL + "/http", Auth: map[string]string{"type": "bearerSecret", "secret": "TOKEN"}},
	})
	h.Mcpform("login", "guarded")

	if run := host.Connect(); !run.Offers("guarded", "hello") || !run.Offers("private", "echo") {
		t.Fatalf("Codex lacks a tool:\n%s", run.Output)
	}
	if events, err := log.Events(); err != nil || events[0].Header.Get("Authorization") != "Bearer stored-token" {
		t.Errorf("the server got %v, %v", events, err)
	}
}
