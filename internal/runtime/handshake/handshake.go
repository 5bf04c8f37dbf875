// Package handshake connects to an MCP server as a client and lists its tools. It calls none.
package handshake

import (
	"context"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Result is what a server has told, up to any error.
type Result struct {
	// Protocol is the version agreed on, or "" if the handshake failed.
	Protocol  string
	Connected time.Time
	Tools     []*mcp.Tool
}

// ListTools introduces itself by name, and offers a protocol version, or for "" the newest.
func ListTools(ctx context.Context, server mcp.Transport, name, protocol string) (Result, error) {
	client := mcp.NewClient(&mcp.Implementation{Name: name, Version: "1"}, nil)
	session, err := client.Connect(ctx, server, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
	if err != nil {
		return Result{}, err
	}
	defer session.Close()
	agreed := session.InitializeResult()
	result := Result{Protocol: agreed.ProtocolVersion, Connected: time.Now()}
	if agreed.Capabilities == nil || agreed.Capabilities.Tools == nil {
		return result, nil
	}
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return result, err
		}
		result.Tools = append(result.Tools, tool)
	}
	return result, nil
}
