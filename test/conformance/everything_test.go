//go:build conformance

package conformance

import (
	"strings"
	"testing"

	"github.com/mcpform/mcpform/test/conformance/harness"
)

func TestHostsReachTheReferenceServerThroughTheLauncher(t *testing.T) {
	for id, file := range map[string]string{"claude-code": "~/.claude.json", "codex": "~/.codex/config.toml"} {
		t.Run(id, func(t *testing.T) {
			h := harness.NewHome(t)
			host := h.Open(id)
			db := h.NewServer()
			def := db.Stdio()
			def.Env = map[string]string{"ACME_DB_DSN": "${env:ACME_DB_DSN}"}

			h.Setenv("ACME_DB_DSN", "value-at-apply")
			h.Apply("user", id, map[string]harness.Def{
				"everything": {Transport: "stdio", Command: "mcp-server-everything", Args: []string{"stdio"}},
				"acme-db":    def,
			})
			text := h.Read(file)
			if strings.Count(text, h.Path("~/.mcpform/bin/mcpform")) != 2 || strings.Contains(text, "value-at-apply") {
				t.Fatalf("want two launcher entries and no variable's value in %s:\n%s", file, text)
			}

			h.Setenv("ACME_DB_DSN", "value-at-launch")
			report := host.Connect()
			if !report.Offers("everything", "echo") || !db.Connected() {
				t.Fatalf("the host did not connect to both servers:\n%s", report.Output)
			}
			if got := db.Events("start")[0].Env["ACME_DB_DSN"]; got != "value-at-launch" {
				t.Errorf("the server got ACME_DB_DSN=%q", got)
			}
		})
	}
}
