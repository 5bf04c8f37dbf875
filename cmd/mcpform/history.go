package main

import (
	"fmt"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpform/mcpform/internal/inspect/planjson"
	"github.com/mcpform/mcpform/internal/term"
	"github.com/mcpform/mcpform/reconcile"
)

type runJSON struct {
	Number  int               `json:"number"`
	Time    time.Time         `json:"time"`
	Command reconcile.Goal    `json:"command"`
	Undoes  int               `json:"undoes,omitempty"`
	Undone  bool              `json:"undone"`
	Changes []planjson.Change `json:"changes"`
}

func (a *app) historyCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "history",
		Short: "List this manifest's applies on this machine",
		Args:  noArgs,
		RunE: func(*cobra.Command, []string) error {
			runs, err := a.history()
			if err != nil {
				return err
			}
			if asJSON {
				return a.printJSON(struct {
					FormatVersion int       `json:"formatVersion"`
					Runs          []runJSON `json:"runs"`
				}{jsonVersion, runs})
			}
			return a.printHistory(runs)
		},
	}
	jsonFlag(cmd, &asJSON)
	return cmd
}

func (a *app) history() ([]runJSON, error) {
	e, m, err := a.openHistory()
	if err != nil {
		return nil, err
	}
	runs, err := e.History(m)
	undone, views := reconcile.Undone(runs), []runJSON{}
	for _, run := range runs {
		view := runJSON{Number: run.Number, Time: run.Time, Command: run.Goal, Undoes: run.Undoes}
		view.Undone, view.Changes = undone[run.Number], []planjson.Change{}
		for i := range run.Steps {
			view.Changes = planjson.AppendChange(view.Changes, &run.Steps[i].Change, m.Dir)
		}
		views = append(views, view)
	}
	return views, err
}

func (a *app) printHistory(runs []runJSON) error {
	if len(runs) == 0 {
		fmt.Fprintln(a.stderr, "This manifest has not been applied on this machine.")
		return nil
	}
	w := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "RUN\tTIME\tCOMMAND\tCHANGES\tCONNECTORS")
	for _, run := range runs {
		command, counts := string(run.Command), map[reconcile.Action]int{}
		if run.Undoes != 0 {
			command += fmt.Sprintf(" of %d", run.Undoes)
		}
		if run.Undone {
			command += " (undone)"
		}
		var connectors []string
		for _, c := range run.Changes {
			counts[c.Action]++
			connectors = append(connectors, term.Safe(c.Connector))
		}
		slices.Sort(connectors)
		fmt.Fprintf(w, "%d\t%s\t%s\t%s\t%s\n", run.Number, run.Time.Local().Format("2006-01-02 15:04"), command,
			tally(func(action reconcile.Action) int { return counts[action] }, true), someOf(slices.Compact(connectors), 3))
	}
	return w.Flush()
}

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
