//go:build conformance && unix

package conformance

import (
	"crypto/rand"
	"encoding/json"
	"strings"
	"testing"

	"github.com/mcpform/mcpform/test/conformance/harness"
)

func TestImportedCredentialsMoveToTheKeyringAndStillArrive(t *testing.T) {
	h := harness.NewHome(t)
	startGnomeKeyring(t, h)
	host, local, remote := h.Open("codex"), h.NewServer(), h.NewServer()
	key, token := rand.Text(), rand.Text()
	command, args := local.Command()
	quote := func(v any) string {
		text, err := json.Marshal(v)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	const file = "~/.codex/config.toml"
	h.Write(file, h.Read(file)+"\n[mcp_servers.local]\ncommand = "+quote(command)+"\nargs = "+quote(args)+"\nenv.API_KEY = "+quote(key)+
		"\n\n[mcp_servers.remote]\nurl = "+quote(remote.Listen("http"))+"\nhttp_headers.Authorization = "+quote("Bearer "+token)+"\n")

	// At a terminal, import offers the move.
	terminal := h.Command("script", "--quiet", "--return", "--command", "mcpform import --host codex --out mcpform.cue", "/dev/null")
	terminal.Stdin = strings.NewReader("y\n")
	screen, err := terminal.CombinedOutput()
	if err != nil || !strings.Contains(string(screen), "Stored in the keystore: API_KEY, REMOTE_TOKEN") {
		t.Fatalf("%v\n%s", err, screen)
	}
	output := string(screen) + h.Mcpform("apply", "--yes").String() + h.Mcpform("check").String() + host.Connect().Output

	if starts := local.Events("start"); !local.Connected() || starts[0].Env["API_KEY"] != key {
		t.Errorf("the local server did not get its key:\n%s", output)
	}
	if requests := remote.Events("http"); !remote.Connected() || requests[0].Header.Get("Authorization") != "Bearer "+token {
		t.Errorf("the remote server did not get its token:\n%s", output)
	}
	h.Write("output", output+h.Mcpform("doctor", "--probe").String())
	for _, value := range []string{key, token} {
		wantNoTrace(t, value, h.Project, h.Path("~/.codex"))
	}

	h.Mcpform("secrets", "delete", "API_KEY")
	if r := h.Run("mcpform", "doctor"); r.Code != 2 || !strings.Contains(r.Stdout, `run "mcpform secrets set API_KEY"`) {
		t.Errorf("doctor missed the secret: %+v", r)
	}
}
