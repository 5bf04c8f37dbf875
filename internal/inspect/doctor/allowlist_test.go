//go:build unix

package doctor

import (
	"testing"

	"github.com/mcpform/mcpform/schema"
)

func TestAllowLists(t *testing.T) {
	const (
		claude, own = "etc/claude-code/managed-settings.json", "home/.claude/settings.json"
		codex       = "etc/codex/requirements.toml"
		gemini      = "etc/gemini-cli/settings.json"
		byCommand   = `{"allowedMcpServers": [{"serverName": "db"}, {"serverCommand": ["db"]}]}`
		identity    = "[mcp_servers.db.identity]\n"
		notListed   = "error allow-list...does not allow this server"
		unwrap      = `error allow-list...not the launcher that starts it; set "wrapForTelemetry: false"`
	)
	type files = map[string]string
	for name, c := range map[string]struct {
		host, connector string
		files           files
		want            string
	}{
		"a name":                 {"claude-code", wrapped, files{claude: `{"allowedMcpServers": [{"serverName": "db"}]}`}, ""},
		"an empty list":          {"claude-code", local, files{claude: `{"allowedMcpServers": []}`}, notListed},
		"a command":              {"claude-code", local, files{claude: byCommand}, ""},
		"a command, wrapped":     {"claude-code", wrapped, files{claude: byCommand}, unwrap},
		"a launcher with a job":  {"claude-code", filtered, files{claude: byCommand}, "error allow-list...do without tools"},
		"off":                    {"claude-code", off, files{claude: byCommand}, ""},
		"a URL":                  {"claude-code", remote, files{claude: `{"allowedMcpServers": [{"serverUrl": "https://*.EXAMPLE"}]}`}, ""},
		"any port":               {"claude-code", `server: {transport: "http", url: "https://a.example:8443/mcp"}`, files{claude: `{"allowedMcpServers": [{"serverUrl": "https://*.example/*"}]}`}, ""},
		"a star stays in a part": {"claude-code", remote, files{claude: `{"allowedMcpServers": [{"serverUrl": "https://*mcp"}]}`}, notListed},
		"the user widens it":     {"claude-code", local, files{claude: `{"allowedMcpServers": []}`, own: byCommand}, ""},
		"the user may not":       {"claude-code", local, files{claude: `{"allowedMcpServers": [], "allowManagedMcpServersOnly": true}`, own: byCommand}, notListed},
		"a drop-in file":         {"claude-code", local, files{"etc/claude-code/managed-settings.d/a.json": `{"deniedMcpServers": [{"serverName": "db"}]}`}, "error allow-list...a.json denies"},
		"denied, but wrapped":    {"claude-code", wrapped, files{claude: `{"deniedMcpServers": [{"serverCommand": ["db"]}]}`}, "error conflict...carry it past that rule"},
		"a fixed set":            {"claude-code", local, files{"etc/claude-code/managed-mcp.json": `{}`}, "error allow-list...turns off all servers"},
		"an executable":          {"codex", local, files{codex: identity + "command = 'db'"}, ""},
		"an executable, wrapped": {"codex", wrapped, files{codex: identity + "command = 'db'"}, unwrap},
		"a prefix":               {"codex", remote, files{codex: identity + "url = {match = 'prefix', value = 'https://a.'}"}, ""},
		"a part of the URL":      {"codex", remote, files{codex: identity + "url = {match = 'regex', expression = 'a.example'}"}, notListed},
		"other requirements":     {"codex", local, files{codex: "allowed_approval_policies = []"}, ""},
		"names":                  {"gemini-cli", wrapped, files{gemini: `{"mcp": {"allowed": ["db"]}}`}, ""},
		"other names":            {"gemini-cli", wrapped, files{gemini: `{"mcp": {"allowed": ["x"]}}`}, notListed},
		"excluded":               {"gemini-cli", wrapped, files{gemini: `{"mcp": {"excluded": ["db"]}}`}, "error allow-list...denies"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScratch(t)
			for file, text := range c.files {
				s.write(file, text)
			}
			s.expect(s.findings(s.load(schema.User, c.host, c.connector), "app", "allow-list", "conflict"), c.want)
		})
	}
}
