package ledger

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/mcpform/mcpform/internal/paths"
)

// ExistingFiles returns those of the owner's files that are still there.
func (o Owner) ExistingFiles() []string {
	return slices.DeleteFunc(slices.Clone(o.Files), paths.IsMissing)
}

// FolderOf returns the one folder that a connector's owners are in. Those whose
// manifests are gone count only if all are.
func FolderOf(owners []Owner, connector string) (string, error) {
	gone := func(owner Owner) bool { return owner.Replaced || len(owner.ExistingFiles()) == 0 }
	if existing := slices.DeleteFunc(slices.Clone(owners), gone); len(existing) > 0 {
		owners = existing
	}
	var dirs []string
	for _, owner := range owners {
		if len(owner.Files) > 0 {
			file, err := paths.Resolve(owner.Files[0])
			if err != nil {
				return "", err
			}
			dirs = append(dirs, filepath.Dir(file))
		}
	}
	dirs = SortedSet(dirs)
	const starts = "a path starts at the manifest's folder"
	switch {
	case len(dirs) == 0:
		return "", errors.New(starts + `, which this machine does not know yet; run "mcpform apply" once`)
	case len(dirs) > 1:
		return "", fmt.Errorf("%s, but those in %s and %s both give this host %q; rename the connector in one",
			starts, dirs[0], dirs[1], connector)
	case paths.IsMissing(dirs[0]):
		return "", fmt.Errorf(`%s, and %s is gone; run "mcpform apply" where the manifest is now`, starts, dirs[0])
	}
	return dirs[0], nil
}
