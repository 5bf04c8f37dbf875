package reconcile_test

import (
	"github.com/mcpform/mcpform/internal/inspect/diff"
	"github.com/mcpform/mcpform/reconcile"
)

func init() { //nolint:gochecknoinits // TestMain is in the package that cannot import diff
	reconcile.DiffLines = func(e reconcile.Edit) []string {
		return diff.Of(&reconcile.Plan{Edits: []reconcile.Edit{e}})[0].Lines
	}
}
