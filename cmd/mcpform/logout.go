package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcpform/mcpform/internal/runtime/oauth"
	"github.com/mcpform/mcpform/internal/term"
)

func (a *app) logoutCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "logout ID",
		Short: "Remove a remote server's OAuth tokens from the keystore",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if all {
				return a.logoutAll(cmd.Context(), args[0])
			}
			return a.logout(cmd.Context(), args[0])
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "remove this id's logins for every URL, without reading a manifest")
	return cmd
}

func (a *app) logout(ctx context.Context, id string) error {
	left := 0
	err := a.eachAccount(ctx, id, func(account *oauth.Account, name string) error {
		had, others, err := account.Logout(ctx)
		left = others
		switch {
		case err != nil:
			return fmt.Errorf("cannot log out of %s: %w", name, err)
		case had:
			fmt.Fprintf(a.stderr, "Logged out of %s.\n", name)
		default:
			fmt.Fprintf(a.stderr, "There is no login for %s at its present URL.\n", name)
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("%w\nTo remove the id's logins whatever the manifest says, add --all", err)
	}
	if left > 0 {
		fmt.Fprintf(a.stderr, "Logins of this id for other URLs: %d. Add --all to remove them.\n", left)
	}
	return nil
}

func (a *app) logoutAll(ctx context.Context, id string) error {
	dataDir, err := a.dataDir()
	if err != nil {
		return err
	}
	removed, err := oauth.NewLogins(id, dataDir).Clear(ctx)
	if err == nil {
		fmt.Fprintf(a.stderr, "Logins of %s removed: %d.\n", term.Safe(id), removed)
	}
	return err
}
