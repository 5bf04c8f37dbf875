package main

import (
	"io"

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
		RunE: func(*cobra.Command, []string) error {
			if !asJSON {
				_, err := io.WriteString(a.stdout, schema.Source())
				return err
			}
			text, err := schema.JSONSchema()
			if err == nil {
				_, err = a.stdout.Write(text)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON Schema, for JSON and YAML manifests")
	return cmd
}
