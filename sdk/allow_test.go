package sdk_test

import (
	"context"
	"testing"

	"github.com/mcpform/mcpform/sdk"
	"github.com/mcpform/mcpform/test/claudetest"
)

const plainManifest = `connectors: "my.db": server: {transport: "stdio", command: "db"}`

func twoServersAndAConnector(t *testing.T, allowed ...string) sdk.Options {
	return sdk.Options{
		Servers: map[string]*sdk.Server{
			"calc":  serverOf(addTool(), returning("clear", "")),
			"store": serverOf(returning("clear", ""), returning("v1.get", "")),
		},
		Manifest:     manifest(t, plainManifest),
		AllowedTools: allowed,
	}
}

func TestAllowedToolsTakesEachFormOfName(t *testing.T) {
	last := claudetest.Install(t, script{Connectors: map[string][]string{"my.db": {"query", "drop"}}})
	for name, want := range map[string][]string{
		"add":                {"mcp__calc__add"},
		"query":              {"mcp__my_db__query"},
		"v1.get":             {"mcp__store__v1_get"},
		"mcp__store__clear":  {"mcp__store__clear"},
		"mcp__my.db__query":  {"mcp__my_db__query"},
		"mcp__store__v1_get": {"mcp__store__v1_get"},
		"mcp__calc":          {"mcp__calc__add", "mcp__calc__clear"},
		"mcp__my_db__*":      {"mcp__my_db__query", "mcp__my_db__drop"},
	} {
		answers(t, twoServersAndAConnector(t, name))
		equal(t, last().Allow, want)
		equal(t, len(last().Deny), 6-len(want))
	}
}

func TestANameThatFitsNoToolOrSeveralIsAnError(t *testing.T) {
	claudetest.Install(t, script{Connectors: map[string][]string{"my.db": {"add", "a.b", "a_b"}}})
	_, err := collect(t.Context(), twoServersAndAConnector(t, "clear", "add", "cleer", "Read", "mcp__calc__a*", "a.b"))
	says(t, err,
		`"clear" is ambiguous; write mcp__calc__clear or mcp__store__clear`,
		`"add" is ambiguous; write mcp__calc__add or mcp__my_db__add`,
		`no server has a tool "cleer"; did you mean "clear"`,
		`no server has a tool "Read"; Claude's own tools go in BuiltinTools`,
		`no server has a tool "mcp__calc__a*"`,
		"are both mcp__my_db__a_b to Claude")
}

func TestAWrongNameIsFoundWithoutStartingClaude(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := collect(t.Context(), sdk.Options{AllowedTools: []string{"add"}})
	says(t, err, `no server has a tool "add"`)
}

func TestAFailedConnectorMattersOnlyIfItsToolsAreWanted(t *testing.T) {
	claudetest.Install(t, script{})
	answers(t, twoServersAndAConnector(t, "add"))
	_, err := collect(t.Context(), twoServersAndAConnector(t, "query"))
	says(t, err, `no server that started has a tool "query"; connector "my.db" did not (Connection closed)`)
}

func TestAToolThatIsNotAllowedDoesNotRunEvenIfClaudeAsks(t *testing.T) {
	claudetest.Install(t, script{Connectors: map[string][]string{"my.db": {"query"}}, Calls: calls{
		{Server: "s", Tool: "wipe"}, {Server: "s", Tool: "wipe", Unguarded: true}, {Server: "my.db", Tool: "appeared"}, {Server: "s", Tool: "read"},
	}})
	wipe := simple("wipe", func(context.Context) (string, error) {
		t.Error("the tool ran")
		return "", nil
	})
	o := sdk.Options{Servers: map[string]*sdk.Server{"s": serverOf(wipe, returning("read", "fine"))}, Manifest: manifest(t, plainManifest), AllowedTools: []string{"read"}}
	const refused = " is not allowed in this query"
	equal(t, answers(t, o), []string{"mcp__s__wipe" + refused, "mcp__s__wipe" + refused, "mcp__my.db__appeared" + refused, "fine"})
}
