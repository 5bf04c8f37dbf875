package main

import (
	"strings"
	"testing"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/schema"
	"github.com/mcpform/mcpform/test/claudetest"
)

func TestMain(m *testing.M) {
	claudetest.Main()
	m.Run()
}

func TestClaudeGetsSumsAndErrors(t *testing.T) {
	claudetest.Install(t, claudetest.Script{Calls: []claudetest.Call{
		{Server: "calc", Tool: "add", Arguments: `{"a":15,"b":27}`},
		{Server: "calc", Tool: "divide", Arguments: `{"a":1,"b":4}`},
		{Server: "calc", Tool: "divide", Arguments: `{"a":1,"b":0}`},
	}})
	var out strings.Builder
	if err := ask(t.Context(), "Calculate.", &out); err != nil || out.String() != "42\n0.25\ncannot divide by zero\n" {
		t.Errorf("got %q, %v", &out, err)
	}
}

func TestTheManifestIsValid(t *testing.T) {
	if _, err := schema.Load([]string{"mcpform.cue"}, schema.Options{Hosts: hosts.IDs()}); err != nil {
		t.Error(err)
	}
}
