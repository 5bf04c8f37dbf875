//go:build conformance && unix

package conformance

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpform/mcpform/test/conformance/harness"
)

// Each case edits what the host stores, and doctor must say what the host then does.
func TestDoctorAgreesWithHostsOnTrust(t *testing.T) {
	const (
		claude  = "~/.claude.json"
		codex   = "~/.codex/config.toml"
		gemini  = "~/.gemini/trustedFolders.json"
		copilot = "~/.copilot/config.json"
	)
	for i, c := range []struct {
		host, file, text string // HERE is the project and ABOVE its parent
		starts           bool
	}{
		{"claude-code", claude, `{}`, true}, // the user's settings approve every server
		{"claude-code", claude, `{"projects": {"ABOVE": {"hasTrustDialogAccepted": true}}}`, true},
		{"claude-code", claude, `{"projects": {"HERE": {"hasTrustDialogAccepted": true, "disabledMcpServers": ["db"]}}}`, false},
		{"claude-code", "~/.claude/settings.json", `{}`, false},
		{"claude-code", "~/.claude/settings.json", `{"enabledMcpjsonServers": ["db"]}`, true},
		{"codex", codex, "HERE", true},
		{"codex", codex, "ABOVE", false},
		{"gemini-cli", gemini, `{}`, false},
		{"gemini-cli", gemini, `{"ABOVE": "TRUST_FOLDER"}`, true},
		{"gemini-cli", gemini, `{"ABOVE/other": "TRUST_PARENT"}`, true},
		{"gemini-cli", gemini, `{"ABOVE": "TRUST_FOLDER", "HERE": "DO_NOT_TRUST"}`, false},
		{"copilot-cli", copilot, `{}`, false},
		{"copilot-cli", copilot, `{"trustedFolders": ["ABOVE"]}`, true},
		{"copilot-cli", "~/.copilot/settings.json", `{"disabledMcpServers": ["db"]}`, false},
	} {
		t.Run(fmt.Sprint(c.host, "/", i), func(t *testing.T) {
			h := harness.NewHome(t)
			host, server := h.Open(c.host), h.NewServer()
			h.Apply("project", c.host, map[string]harness.Def{"db": server.Stdio()})
			text := strings.NewReplacer("HERE", h.Project, "ABOVE", filepath.Dir(h.Project)).Replace(c.text)
			if c.host == "codex" {
				text = strings.Replace(h.Read(codex), h.Project, text, 1)
			}
			h.Write(c.file, text)
			h.Setenv("GEMINI_CLI_TRUST_WORKSPACE", "")

			doctor := h.Run("mcpform", "doctor")
			var output string
			if c.host == "claude-code" {
				output = h.Run("claude", "mcp", "list").String() // a run with -p asks for no trust
			} else {
				output = host.Connect().Output
			}
			if server.Connected() != c.starts || (doctor.Code == 0) != c.starts {
				t.Errorf("connected: %v\n%s\n%.1500s", server.Connected(), doctor, output)
			}
		})
	}
}
