//go:build conformance

package conformance

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/mcpform/mcpform/test/conformance/harness"
)

func TestAppliesRacingClaudeCodeLoseNothing(t *testing.T) {
	const theirs = 25
	h := harness.NewHome(t)
	// A large file holds both writers' windows between read and rename open.
	history := strings.Repeat("x", 4<<20)
	h.WriteJSON("~/.claude.json", map[string]string{"history": history})

	adds := h.Command("sh", "-ec", fmt.Sprintf(`for i in $(seq %d); do claude mcp add --scope user "theirs-$i" true; done`, theirs))
	done := make(chan error, 1)
	go func() {
		out, err := adds.CombinedOutput()
		if err != nil {
			err = fmt.Errorf("claude mcp add: %w\n%s", err, out)
		}
		done <- err
	}()

	var file struct {
		History    string
		MCPServers map[string]json.RawMessage
	}
	expect := func(prefix string, n int) {
		t.Helper()
		file.MCPServers = nil
		if err := json.Unmarshal([]byte(h.Read("~/.claude.json")), &file); err != nil {
			t.Fatal(err)
		}
		for i := 1; i <= n; i++ {
			if name := fmt.Sprint(prefix, i); file.MCPServers[name] == nil {
				t.Fatalf("%s was lost", name)
			}
		}
	}

	ours := map[string]harness.Def{}
	for len(done) == 0 {
		ours[fmt.Sprint("ours-", len(ours)+1)] = harness.Def{Transport: "stdio", Command: "true", Wrap: new(false)}
		h.Apply("user", "claude-code", ours)
		expect("ours-", len(ours)) // now, since the next apply would repair a loss
	}
	if err := <-done; err != nil {
		t.Fatal(err)
	}
	expect("ours-", len(ours))
	expect("theirs-", theirs)
	if file.History != history {
		t.Error("the rest of the file changed")
	}
	if len(ours) < 5 {
		t.Errorf("only %d applies overlapped with Claude Code's writes", len(ours))
	}
	h.Mcpform("check")
	t.Logf("%d applies raced %d of Claude Code's writes", len(ours), theirs)
}
