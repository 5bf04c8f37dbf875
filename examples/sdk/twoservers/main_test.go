package main

import (
	"strings"
	"testing"

	"github.com/mcpform/mcpform/test/claudetest"
)

func TestMain(m *testing.M) {
	claudetest.Main()
	m.Run()
}

func TestOneQueryReachesBothServers(t *testing.T) {
	claudetest.Install(t, claudetest.Script{Calls: []claudetest.Call{
		{Server: "text", Tool: "count_words", Arguments: `{"text":"to be or not"}`},
		{Server: "units", Tool: "convert", Arguments: `{"miles":5}`},
		{Server: "text", Tool: "convert", Arguments: `{"text":"a"}`},
	}})
	const want = `> mcp__text__count_words {"text":"to be or not"}
< 4
> mcp__units__convert {"miles":5}
< 8.0 km
> mcp__text__convert {"text":"a"}
< mcp__text__convert is not allowed in this query
`
	var out strings.Builder
	if err := trace(t.Context(), "Count and convert.", options(), &out); err != nil || !strings.HasPrefix(out.String(), want) {
		t.Errorf("got %v and:\n%s", err, &out)
	}
}
