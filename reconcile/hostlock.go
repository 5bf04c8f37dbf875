package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/paths"
	"github.com/mcpform/mcpform/internal/safefile"
)

// staleLock is the age at which the hosts themselves take a lock folder over.
const staleLock = 10 * time.Second

// lockHost takes the lock that the host takes before it rewrites the file.
func (e *Engine) lockHost(ctx context.Context, f *file, runID string) (unlock func(), err error) {
	path := f.lockPath
	switch f.lock {
	case hosts.LockFolder, hosts.LockOwned:
		err := e.await(ctx, path, func() (bool, error) { return tryLockFolder(path, f.lock, runID) })
		return func() { _ = os.RemoveAll(path) }, err // one that stays behind goes stale
	case hosts.LockFile:
		// Until the host has made its lock file, making one would leave litter.
		if _, err := os.Stat(path); err == nil {
			lock := flock.New(path)
			return func() { _ = lock.Unlock() }, e.await(ctx, path, lock.TryLock)
		}
	case hosts.NoLock:
	}
	return func() {}, nil
}

// clearHostLock removes the lock that a killed run may have held.
func (e *Engine) clearHostLock(ctx context.Context, f *file, runID string) error {
	if _, err := os.Stat(f.lockPath); err != nil {
		return nil // nobody holds it
	}
	unlock, err := e.lockHost(ctx, f, runID)
	if err == nil {
		unlock()
	}
	return err
}

// useLock notes the lock that a host takes beside path, its own name for the file.
func (f *file) useLock(lock hosts.Lock, path string) {
	if lock.Kind != hosts.NoLock {
		f.lock, f.lockPath = lock.Kind, filepath.Join(filepath.Dir(path), cmp.Or(lock.Name, filepath.Base(path)+".lock"))
	}
}

func tryLockFolder(path string, kind hosts.LockKind, runID string) (bool, error) {
	owner := filepath.Join(path, "owner."+runID)
	err := os.Mkdir(path, 0o700)
	if err == nil {
		_ = paths.HandOver(path) // so that the host can take it over after a kill
	}
	if err == nil && kind == hosts.LockOwned {
		// The host renames its own folder over an empty one, so ours holds only
		// once our file is alone in it.
		err = os.WriteFile(owner, nil, 0o600)
		if err != nil {
			safefile.RemoveEmptyFolders([]string{path})
		} else if owners, _ := os.ReadDir(path); len(owners) != 1 {
			return false, safefile.RemoveIfThere(owner)
		}
	}
	if !errors.Is(err, fs.ErrExist) {
		return err == nil, err
	}
	if _, err := os.Stat(owner); err == nil {
		return true, nil // the killed run that is being finished left it
	}
	if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > staleLock {
		if !info.IsDir() {
			return false, fmt.Errorf("%s is where the host keeps its lock, but is not a folder; move it away", path)
		}
		return false, os.RemoveAll(path)
	}
	return false, nil
}
