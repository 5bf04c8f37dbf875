package main

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/mcpform/mcpform/reconcile"
)

func (a *app) rollbackCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "rollback [RUN]",
		Short: "Undo the last apply, entry by entry",
		Long: "Put back the entries that the last apply or destroy changed. Other edits to the files stay.\n" +
			"Run it again to go further back, or give the number of a run from \"mcpform history\".",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			number := 0
			if len(args) > 0 {
				given, err := strconv.Atoi(args[0])
				if err != nil || given < 1 {
					return fmt.Errorf(`%q is not the number of a run; "mcpform history" lists them`, args[0])
				}
				number = given
			}
			e, m, err := a.openHistory()
			if err != nil {
				return err
			}
			plan := func() (*reconcile.Plan, error) { return e.Rollback(m, number, flags.options()) }
			return a.carryOut(cmd.Context(), e, &flags, plan)
		},
	}
	jsonFlag(cmd, &flags.json)
	a.addAdopt(cmd, &flags)
	flags.addSame(cmd)
	a.addWriting(cmd, &flags)
	return cmd
}
