package main

import (
	"slices"
	"testing"

	"github.com/mcpform/mcpform/test/claudetest"
)

func TestMain(m *testing.M) {
	claudetest.Main()
	m.Run()
}

func TestOnlyAllowedToolsChangeTheStore(t *testing.T) {
	claudetest.Install(t, claudetest.Script{Calls: []claudetest.Call{
		{Server: "store", Tool: "list_items"},
		{Server: "store", Tool: "add_item", Arguments: `{"name":"flour"}`},
		{Server: "store", Tool: "add_item", Arguments: `{"name":"milk"}`},
		{Server: "store", Tool: "clear"},
	}})
	s := &store{items: []string{"milk"}}
	if err := s.fill(t.Context(), "Pancakes."); err != nil || !slices.Equal(s.items, []string{"milk", "flour"}) {
		t.Errorf("got %q, %v", s.items, err)
	}
}
