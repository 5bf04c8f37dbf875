package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/internal/runtime/hook"
	"github.com/mcpform/mcpform/internal/runtime/serve"
)

func (a *app) hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook --connector ID --host ID --event NAME [flags] [-- COMMAND [ARG...]]",
		Short: "Answer one lifecycle event of a host (what hook entries call)",
		Long: `Read a host's event from standard input and answer it in the host's own form,
with a fixed decision, a fixed context or what a command says. A guard that fails
blocks the call. "mcpform apply" writes the command line; the manifest is never read.`,
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 && (args[0] == "--help" || args[0] == "-h") {
				return cmd.Help()
			}
			return exitCode(hook.Main(cmd.Context(), args, hook.Config{
				Stdin: a.stdin, Stdout: a.stdout, Stderr: a.stderr, Getenv: os.Getenv, Exec: a.runHookCommand,
				Receipts: hook.Receipts{DataDir: a.dataDir, Host: serve.HostProcess},
			}))
		},
	}
	cmd.SetUsageFunc(func(cmd *cobra.Command) error {
		_, err := fmt.Fprintf(cmd.OutOrStderr(), "Usage:\n  %s\n\nFlags:\n%s", cmd.UseLine(), cmdline.HookUsage())
		return err
	})
	return cmd
}

func (a *app) runHookCommand(ctx context.Context, spec *cmdline.Hook, project string, input []byte) ([]byte, error) {
	// The search starts where the session did: the agent may since have moved
	// into another project, whose scripts are not this one's.
	root := sync.OnceValues(func() (string, error) {
		return serve.ManifestDir(cmdline.Serve{Scope: string(spec.Scope), Host: spec.Host, Connector: spec.Connector}, project, a.dataDir)
	})
	return serve.Output(ctx, cmdline.Serve{Connector: spec.Connector, Command: spec.Command, Cwd: spec.Dir}, serve.Config{
		Stdin: bytes.NewReader(input), Environ: os.Environ(), DataDir: a.dataDir, Root: root,
	})
}
