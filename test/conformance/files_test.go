//go:build conformance

package conformance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpform/mcpform/test/conformance/harness"
)

func TestApplyFollowsAHostsMovedConfigFolder(t *testing.T) {
	for _, c := range []struct{ id, variable, from, to string }{
		{"claude-code", "CLAUDE_CONFIG_DIR", "~/.claude", "~/moved"},
		{"codex", "CODEX_HOME", "~/.codex", "~/moved"},
		{"gemini-cli", "GEMINI_CLI_HOME", "~/.gemini", "~/moved/.gemini"},
		{"qwen-code", "QWEN_HOME", "~/.qwen", "~/moved"},
		{"opencode", "XDG_CONFIG_HOME", "~/.config", "~/moved"},
		{"kilo", "XDG_CONFIG_HOME", "~/.config", "~/moved"},
		{"copilot-cli", "COPILOT_HOME", "~/.copilot", "~/moved"},
		{"droid", "FACTORY_HOME_OVERRIDE", "~/.factory", "~/moved/.factory"},
		{"cline", "CLINE_DIR", "~/.cline", "~/moved"},
		{"crush", "XDG_CONFIG_HOME", "~/.config", "~/moved"},
	} {
		t.Run(c.id, func(t *testing.T) {
			h := harness.NewHome(t)
			host := h.Open(c.id)
			for _, err := range []error{
				os.MkdirAll(h.Path(c.from), 0o700),
				os.MkdirAll(filepath.Dir(h.Path(c.to)), 0o700),
				os.Rename(h.Path(c.from), h.Path(c.to)),
			} {
				if err != nil {
					t.Fatal(err)
				}
			}
			h.Setenv(c.variable, h.Path("~/moved"))

			server := h.NewServer()
			h.Apply("user", c.id, map[string]harness.Def{"db": server.Stdio()})
			if report := host.Connect(); !server.Connected() {
				t.Errorf("never connected:\n%.3000s", report.Output)
			}
		})
	}
}

func TestAHostsOwnAddIsNoDriftAndOutlivesDestroy(t *testing.T) {
	for _, c := range []struct{ id, add, file string }{
		{"claude-code", "claude mcp add --scope user theirs true", "~/.claude.json"},
		{"codex", "codex mcp add theirs -- true", "~/.codex/config.toml"},
		{"gemini-cli", "gemini mcp add --scope user theirs true", "~/.gemini/settings.json"},
		{"qwen-code", "qwen mcp add --scope user theirs true", "~/.qwen/settings.json"},
		{"opencode", "opencode mcp add theirs -- true", "~/.config/opencode/opencode.json"},
		{"copilot-cli", "copilot mcp add theirs -- true", "~/.copilot/mcp-config.json"},
		{"droid", "droid mcp add theirs true", "~/.factory/mcp.json"},
		{"cline", "cline mcp add theirs --yes -- true", "~/.cline/data/settings/cline_mcp_settings.json"},
	} {
		t.Run(c.id, func(t *testing.T) {
			h := harness.NewHome(t)
			h.Open(c.id)
			// No references: Gemini and Qwen save them resolved, which is real drift.
			h.Apply("user", c.id, map[string]harness.Def{
				"ours-wrapped": {Transport: "stdio", Command: "true", Env: map[string]string{"A": "b"}},
				"ours-bare":    {Transport: "stdio", Command: "true", Wrap: new(false), TimeoutMs: 30000, Cwd: h.Project},
				"ours-off":     {Transport: "stdio", Command: "true", Enabled: new(false)},
				"ours-http":    h.NewServer().Remote("http"),
				"ours-sse":     h.NewServer().Remote("sse"),
			})

			add := strings.Fields(c.add)
			if r := h.Run(add[0], add[1:]...); r.Code != 0 {
				t.Fatalf("%s: %s", c.add, r)
			}
			h.Mcpform("check")
			h.Mcpform("destroy", "--yes")
			if text := h.Read(c.file); !strings.Contains(text, "theirs") || strings.Contains(text, "ours-") {
				t.Errorf("want only the host's own server in %s:\n%s", c.file, text)
			}
		})
	}
}
