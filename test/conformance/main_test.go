//go:build conformance

// Package conformance proves mcpform against real hosts, servers and keyrings.
// Run it with "task conformance".
package conformance

import (
	"testing"

	"github.com/mcpform/mcpform/test/conformance/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
