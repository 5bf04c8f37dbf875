//go:build conformance

// Command testserver is the recording MCP server on stdio.
//
//	testserver LOG [ARG...]
package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpform/mcpform/test/conformance/recorder"
)

func main() {
	if err := serve(recorder.Log(os.Args[1]), os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, "testserver:", err)
		os.Exit(1)
	}
}

func serve(log recorder.Log, args []string) error {
	cwd, err := os.Getwd()
	if err != nil {
		return err
	}
	env := map[string]string{}
	for _, setting := range os.Environ() {
		name, value, _ := strings.Cut(setting, "=")
		env[name] = value
	}
	if err := log.Append(recorder.Event{Method: "start", PID: os.Getpid(), Args: args, Env: env, Cwd: cwd}); err != nil {
		return err
	}
	return recorder.NewServer(log).Run(context.Background(), &mcp.StdioTransport{})
}
