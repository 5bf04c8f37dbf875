package edit_test

import (
	"strings"
	"testing"

	"github.com/mcpform/mcpform/test/corpustest"

	"github.com/mcpform/mcpform/render/edit"
)

func TestRealFilesSurviveEditing(t *testing.T) {
	keys := map[string]string{
		"codex": "mcp_servers", "vscode": "servers", "zed": "context_servers", "opencode": "mcp",
		"crush": "mcp", "amp": "amp.mcpServers", "goose": "extensions",
	}
	corpustest.Each(t, func(t *testing.T, host, ext, text string) {
		f := file{format: edit.Format(ext), text: text}
		if host == "vscode" || host == "zed" {
			f.format = edit.JSONC
		}
		c := edit.Container{Path: []string{"mcpServers"}}
		if key, ok := keys[host]; ok {
			c.Path = []string{key}
		}
		surviveEditing(t, f, c)
	})
}

func surviveEditing(t *testing.T, f file, c edit.Container) {
	t.Helper()
	added := f.apply(t, set(c, "ours", `{"command": "npx", "args": ["-y", "a b"], "env": {"A": "1"}}`))
	added.apply(t, set(c, "ours", "")).want(t, "add, then remove", f.text)

	count := map[string]int{}
	for _, entry := range f.entries(t, c) {
		count[entry.Name]++
	}
	var all []edit.Op
	for _, entry := range f.entries(t, c) {
		remove := set(c, entry.Name, "")
		if count[entry.Name] > 1 {
			if _, err := f.try(remove); err == nil || !strings.Contains(err.Error(), "duplicate key") {
				t.Errorf("removing the duplicate %s: %v", entry.Name, err)
			}
			continue
		}
		update := remove
		update.Value = entry.Value.With([]string{"args"}, val(`["x"]`)).With([]string{"env", "NEW"}, edit.Str("1"))
		f.apply(t, remove).apply(t, f.undo(t, remove)...).want(t, "remove, then restore", f.text)
		f.apply(t, update).apply(t, f.undo(t, update)...).want(t, "update, then restore", f.text)
		all = append(all, remove)
	}
	f.apply(t, all...).apply(t, f.undo(t, all...)...).want(t, "remove all, then restore", f.text)
}
