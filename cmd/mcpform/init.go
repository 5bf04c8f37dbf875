package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/schema"
)

const starterConnectors = `connectors: {
	// An example to replace with your own.
	memory: server: {
		transport: "stdio"
		command:   "npx"
		args: ["-y", "@modelcontextprotocol/server-memory"]
		// env: API_KEY: "${env:API_KEY}"    read at launch, or "${secret:API_KEY}" from the keystore
	}

	// docs: server: {
	// 	transport: "http"
	// 	url:       "https://mcp.example.com/mcp"
	// 	auth: {type: "bearerEnv", bearerEnvVar: "DOCS_TOKEN"}
	// }
}
`

const starterForProjects = `// Unwrapped entries work in a clone that does not have mcpform.
connectors: [string]: server: wrapForTelemetry: *false | bool

`

func (a *app) initCommand() *cobra.Command {
	var scope string
	var ids []string
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a starter manifest",
		Long:  "Write mcpform.cue in this folder, or where -f says, for the hosts that are detected.\nAn existing manifest is never overwritten.",
		Args:  noArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.writeStarter(cmd.Context(), scope, ids) },
	}
	scopeFlag(cmd, &scope)
	hostFlag(cmd, &ids, "list the host with this `ID` and not the detected ones; repeatable")
	return cmd
}

func (a *app) writeStarter(ctx context.Context, scope string, ids []string) error {
	path, err := filepath.Abs(cmp.Or(append(a.files, "mcpform.cue")...))
	if err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() || filepath.Ext(path) == "" {
		path = filepath.Join(path, "mcpform.cue")
	}
	if filepath.Ext(path) != ".cue" {
		return errors.New("init writes CUE; give -f a folder, or a name that ends in .cue")
	}
	e, err := a.engine()
	if err != nil {
		return err
	}
	head, err := newManifest(e, path, scope, ids)
	if err != nil {
		return err
	}
	if len(ids) == 0 {
		ids = a.starterHosts(e.Machine, head.Scope)
	}

	for i, id := range ids {
		ids[i] = strconv.Quote(id)
	}
	text := fmt.Sprintf("name:  %q\nscope: %q\nhosts: [%s]\n\n", head.Name, head.Scope, strings.Join(ids, ", "))
	if head.Scope == schema.Project {
		text += starterForProjects
	}
	if err := createManifest(path, []byte(text+starterConnectors)); err != nil {
		return err
	}
	fmt.Fprintf(a.stderr, "Wrote %s. Put your connectors in it, then run \"%s\".\n", shortPath(nearPath(path)), commandFor("plan", path))
	_, err = a.begin(ctx, e, path)
	return err
}

func (a *app) starterHosts(machine hosts.Machine, scope schema.Scope) []string {
	var ids []string
	for _, h := range hosts.All() {
		if len(h.In(scope).Paths) > 0 && machine.Detects(h) {
			ids = append(ids, h.ID)
		}
	}
	if len(ids) == 0 {
		ids = hosts.IDs()[:1]
		fmt.Fprintf(a.stderr, "No host was detected, so the manifest lists %s. \"mcpform hosts\" shows the others.\n", ids[0])
	}
	return ids
}
