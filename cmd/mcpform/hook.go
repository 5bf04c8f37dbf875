package main

import (
	"github.com/spf13/cobra"

	"github.com/mcpform/mcpform/internal/cmdline"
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
			return exitCode(serve.Hook(cmd.Context(), args, a.runtimeConfig()))
		},
	}
	setFlagUsage(cmd, cmdline.HookUsage)
	return cmd
}
