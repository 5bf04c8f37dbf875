// Package lockfile lets processes take turns.
package lockfile

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/mcpform/mcpform/internal/paths"
)

// Do runs f while it holds the lock at path, whose folder it makes if need be.
// It waits for the lock until ctx ends.
func Do(ctx context.Context, path string, f func() error) error {
	if err := paths.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, 3*time.Millisecond); err != nil {
		return fmt.Errorf("wait for another mcpform to release %s: %w", path, err)
	}
	defer lock.Close()
	if err := paths.HandOver(path); err != nil {
		return err
	}
	return f()
}
