package paths

import (
	"os"
	"path/filepath"
)

// Near spells a path from the working directory if it lies under it.
func Near(path string) string {
	dir, _ := os.Getwd() // without one, Rel fails too
	if rel, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}
