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
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			number := 0
			if len(args) > 0 {
				if number, err = strconv.Atoi(args[0]); err != nil || number < 1 {
					return fmt.Errorf(`%q is not the number of a run; "mcpform history" lists them`, args[0])
				}
			}
			e, m, err := a.openHistory()
			if err != nil {
				return err
			}
			return a.carryOut(cmd.Context(), e, &flags, func() (*reconcile.Plan, error) { return e.Rollback(m, number, flags.options()) })
		},
	}
	jsonFlag(cmd, &flags.json)
	a.addAdopt(cmd, &flags)
	flags.addSame(cmd)
	a.addWriting(cmd, &flags)
	return cmd
}
