package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcpform/mcpform/internal/author/manifest"
	"github.com/mcpform/mcpform/internal/paths"
)

func (a *app) fmtCommand() *cobra.Command {
	var check bool
	cmd := &cobra.Command{
		Use:   "fmt",
		Short: "Lay the manifest out as \"cue fmt\" would",
		Long:  "Rewrite the manifest's CUE files in the standard layout, and print the names of those that changed.",
		Args:  noArgs,
		RunE:  func(*cobra.Command, []string) error { return a.format(check) },
	}
	cmd.Flags().BoolVar(&check, "check", false, "write nothing, and exit 2 if a file would change")
	return cmd
}

func (a *app) format(check bool) error {
	files, err := a.manifestFiles()
	if err != nil {
		return err
	}
	changed, err := manifest.Format(files, !check)
	for _, file := range changed {
		fmt.Fprintln(a.stdout, shortPath(paths.Near(file)))
	}
	if check && len(changed) > 0 {
		return outOfSync
	}
	return err
}
