//go:build conformance && unix

package conformance

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/mcpform/mcpform/test/conformance/harness"
	"github.com/mcpform/mcpform/test/conformance/recorder"
)

// TestAnImportOffersTheToolsThatItsSourceDid holds our reading of hosts' switches to the hosts themselves.
func TestAnImportOffersTheToolsThatItsSourceDid(t *testing.T) {
	for _, tc := range []struct{ host, file, fields string }{
		{"opencode", "~/.config/opencode/opencode.json", `"tools": {"db_write": false, "*_two": false}`},
		{"opencode", "~/.config/opencode/opencode.json", `"permission": {"db_*": "deny", "db_read_*": "allow"}`},
		{"claude-code", "~/.claude/settings.json", `"permissions": {"deny": ["mcp__db__write", "mcp__db__read_t*"]}`},
		{"gemini-cli", "~/.gemini/settings.json", `"tools": {"exclude": ["mcp_db_write"]}`},
		{"gemini-cli", "~/.gemini/settings.json", `"mcp": {"allowed": ["other"]}`},
		{"gemini-cli", "~/.gemini/mcp-server-enablement.json", `"db": {"enabled": false}`},
		{"qwen-code", "~/.qwen/settings.json", `"tools": {"disabled": ["mcp__db__write"]}`},
	} {
		t.Run(tc.host, func(t *testing.T) {
			h := harness.NewHome(t)
			source, other := h.Open(tc.host), h.Open("codex")
			def := h.NewServer().Stdio()
			def.Wrap = new(false)
			h.Apply("user", tc.host, map[string]harness.Def{"db": def})
			h.Run("rm", "-r", h.Path("mcpform.cue"), h.Path("~/.mcpform"))
			addFields(t, h, tc.file, tc.fields)
			want := offeredTools(source)
			if len(want) == len(recorder.Tools()) {
				t.Fatalf("%s switches nothing off", tc.fields)
			}

			h.Mcpform("import", "--host", tc.host, "--rewrite", "--out", "mcpform.cue")
			h.Write("mcpform.cue", strings.Replace(h.Read("mcpform.cue"), "hosts: [", `hosts: ["codex", `, 1))
			h.Mcpform("apply", "--yes")
			for name, host := range map[string]*harness.Session{"the source": source, "the other host": other} {
				if got := offeredTools(host); strings.Join(got, " ") != strings.Join(want, " ") {
					t.Errorf("%s offers %q, want %q\n%s", name, got, want, h.Read("mcpform.cue"))
				}
			}
		})
	}
}

func addFields(t *testing.T, h *harness.Home, file, fields string) {
	settings := map[string]json.RawMessage{}
	for _, text := range []string{h.Run("cat", h.Path(file)).Stdout, "{" + fields + "}"} {
		if err := json.Unmarshal([]byte(text), &settings); err != nil && text != "" {
			t.Fatal(err)
		}
	}
	h.WriteJSON(file, settings)
}

func offeredTools(host *harness.Session) (tools []string) {
	report := host.Connect()
	for _, tool := range recorder.Tools() {
		if report.Offers("db", tool) {
			tools = append(tools, tool)
		}
	}
	return tools
}
