package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/paths"
	"github.com/mcpform/mcpform/reconcile"
	"github.com/mcpform/mcpform/schema"
)

func scopeFlag(cmd *cobra.Command, into *string) {
	cmd.Flags().StringVar(into, "scope", "", "the `SCOPE`: user, the default, for your own hosts' files, or project for those of the manifest's folder")
	_ = cmd.RegisterFlagCompletionFunc("scope", cobra.FixedCompletions([]string{"user", "project"}, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

// newManifest starts a manifest at an absolute path, named after its folder.
func newManifest(e *reconcile.Engine, path, scope string, hostIDs []string) (m schema.Manifest, _ error) {
	m.Dir, m.Scope = filepath.Dir(path), schema.Scope(cmp.Or(scope, string(schema.User)))
	if m.Scope != schema.User && m.Scope != schema.Project {
		return m, fmt.Errorf(`--scope must be "user" or "project", not %q`, scope)
	}
	for _, id := range hostIDs {
		if _, err := hosts.Get(id); err != nil {
			return m, err
		}
	}
	name := filepath.Base(m.Dir)
	if stem := strings.TrimSuffix(filepath.Base(path), ".cue"); stem != "mcpform" {
		name += "-" + stem
	}
	m.Name = cmp.Or(strings.Join(regexp.MustCompile(`[\pL\pN]+`).FindAllString(name, -1), "-"), "mcpform")
	if m.Scope == schema.User {
		m.Name = e.FreeName(m.Scope, m.Name, path)
	}
	return m, nil
}

// createManifest writes a new file, and never over one that exists.
func createManifest(path string, text []byte) error {
	if other, hides := schema.Competitor(path); hides {
		return fmt.Errorf("%s is this folder's manifest already; edit it, or name another file", nearPath(other))
	}
	if err := paths.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists; edit it, or name another file", nearPath(path))
	}
	if err != nil {
		return err
	}
	_, err = f.Write(text)
	return errors.Join(err, f.Close(), paths.HandOver(path))
}

// commandFor spells a command for the manifest at path.
func commandFor(command, path string) string {
	if nearPath(path) != "mcpform.cue" {
		command += " -f " + shellquote.Join(nearPath(path))
	}
	return "mcpform " + command
}

// begin loads the manifest that was just written at path, and keeps it apart from
// an earlier one in its place. If that fails, the first plan says why.
func (a *app) begin(ctx context.Context, e *reconcile.Engine, path string) (*schema.Manifest, error) {
	a.files, a.tags = []string{path}, nil
	m, err := a.loadManifest()
	if err != nil {
		return nil, err
	}
	if err := e.Begin(ctx, m); err != nil {
		a.warn(err.Error())
	}
	return m, nil
}
