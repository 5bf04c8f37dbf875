package main

import (
	"github.com/spf13/cobra"

	"github.com/mcpform/mcpform/reconcile"
)

func (a *app) destroyCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "destroy",
		Short: "Remove every entry that the manifest created",
		Long: "Remove every entry that the manifest created, and the files that were made for them.\n" +
			"An adopted entry stays, and is no longer managed.",
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.change(cmd.Context(), &flags, (*reconcile.Engine).Destroy)
		},
	}
	hostFlag(cmd, &flags.hosts, "only the host with this `ID`; repeatable")
	jsonFlag(cmd, &flags.json)
	flags.addSame(cmd)
	a.addWriting(cmd, &flags)
	return cmd
}
