package main

import (
	"github.com/spf13/cobra"

	"github.com/mcpform/mcpform/schema"
)

func (a *app) schemaCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "schema",
		Short:   "Print the manifest's schema, for cue vet and editors",
		Example: "  mcpform schema > schema.cue\n  mcpform schema --json > mcpform.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) (err error) {
			text := []byte(schema.Source())
			if asJSON {
				if text, err = schema.JSONSchema(); err != nil {
					return err
				}
			}
			_, err = a.stdout.Write(text)
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON Schema, for JSON and YAML manifests")
	return cmd
}
