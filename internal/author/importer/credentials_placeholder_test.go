package importer_test

import (
	"strings"
	"testing"

	"github.com/mcpform/mcpform/internal/author/importer"
	"github.com/mcpform/mcpform/schema"
)

// Codex expands nothing in these.
const withPlaceholders = `
[mcp_servers.variable]
command = "a"
env = { APP_TOKEN = "${APP_TOKEN}", OTHER_KEY = "$OTHER_KEY" }

[mcp_servers.flag]
command = "a"
args = ["--api-key=${APP_KEY}"]

[mcp_servers.header]
url = "https://x.example/mcp"
http_headers = { Authorization = "Bearer ${REMOTE_TOKEN}" }

[mcp_servers.script]
command = "sh"
args = ["-c", "exec a --token ${SHELL_TOKEN}"]

[mcp_servers.own]
command = "mcp-remote"
args = ["--header", "X-Team:${TEAM}"]
env = { TEAM = "core" }

[mcp_servers.sample]
command = "a"
env = { APP_TOKEN = "<put your token here>" }
`

func TestAVariableThatTheHostDoesNotExpandIsOfferedAndNeverStored(t *testing.T) {
	h := newHome(t)
	h.file(t, "codex", schema.User, withPlaceholders)
	store, opts := keystore{}, h.options(schema.User, "codex")
	opts.Keystore = store
	r, err := importer.Run(t.Context(), h.Engine, opts)
	must(t, err)
	_, err = r.Store(t.Context(), store)
	must(t, err)
	offers := map[string]string{"variable": "${env:APP_TOKEN}", "flag": "${env:APP_KEY}", "header": "${env:REMOTE_TOKEN}"}
	for _, note := range r.Left {
		if offer := offers[note.Name]; offer == "" || !strings.Contains(note.Text, offer) || len(r.Left) != len(offers) {
			t.Errorf("left: %v", r.Left)
		}
	}
	if m := h.adopts(t, r); len(m.Connectors) != 3 {
		t.Errorf("imported %s", r.Text)
	}

	opts.Rewrite = true
	text := string(h.settles(t, opts).Text)
	for _, want := range []string{"${env:APP_TOKEN}", "${env:OTHER_KEY}", "=${env:APP_KEY}", "${env:REMOTE_TOKEN}", "$${SHELL_TOKEN}", ":$${TEAM}"} {
		if !strings.Contains(text, want) {
			t.Errorf("%s is not in\n%s", want, text)
		}
	}
	if len(store) > 0 {
		t.Errorf("the keystore holds %v", store)
	}
}
