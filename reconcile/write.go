package reconcile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/mcpform/mcpform/internal/parallel"
	"github.com/mcpform/mcpform/internal/paths"
)

// do runs one operation on a file.
func (e *Engine) do(op, path string, run func() error) error {
	if e.step != nil {
		if err := e.step(op, path); err != nil {
			return &fs.PathError{Op: op, Path: path, Err: err}
		}
	}
	return run()
}

// retried stands in for a run's id where no journal has it. The write is made
// under the lock and again after a kill, so one name leaves no litter.
const retried = "next"

// temp is where a run stages a file: beside it, so that the rename is atomic.
func (t *target) temp(runID string) string {
	return filepath.Join(filepath.Dir(t.real), "."+filepath.Base(t.real)+".mcpform-"+runID)
}

// stage writes a file's next content, with the same readers, to temp.
func (e *Engine) stage(t *target, temp string, content io.Reader) (err error) {
	mode := fs.FileMode(0o666)
	if t.private || t.exists() {
		mode = 0o600
	}
	var f *os.File
	err = e.do("create", temp, func() (err error) {
		if err = removeIfThere(temp); err == nil {
			f, err = os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		}
		return err
	})
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		cause.Op, cause.Path = "write", t.path // the temporary name would tell nobody anything
	}
	if err != nil {
		return err
	}
	defer func() {
		if err = errors.Join(err, f.Close()); err != nil {
			_ = os.Remove(temp) // the first error is the one to tell
		}
	}()

	if t.exists() {
		err = e.keepAccess(t, f)
	} else {
		err = paths.HandOver(temp)
	}
	if err != nil {
		return err
	}
	if err := e.do("write", temp, func() error { _, err := io.Copy(f, content); return err }); err != nil {
		return err
	}
	return e.do("sync", temp, f.Sync)
}

func (e *Engine) rename(from, to string) error {
	return e.do("rename", to, func() error { return os.Rename(from, to) })
}

func (e *Engine) remove(path string) error {
	return e.do("remove", path, func() error { return removeIfThere(path) })
}

// replace swaps a file's content in one step.
func (e *Engine) replace(t *target, runID string, data []byte) error {
	temp := t.temp(runID)
	if err := e.stage(t, temp, bytes.NewReader(data)); err != nil {
		return err
	}
	if err := e.rename(temp, t.real); err != nil {
		return errors.Join(err, os.Remove(temp))
	}
	return nil
}

// Replace swaps an existing file's content as an apply would: through links, in
// one step, and keeping its readers.
func (e *Engine) Replace(path string, data []byte) (err error) {
	t := &target{path: path}
	if t.real, err = resolve(path); err != nil {
		return err
	}
	if err := t.read(); err != nil {
		return err
	}
	return e.replace(t, newRunID(), data)
}

// syncFolders makes the renames in the folders of these files last.
func (e *Engine) syncFolders(files ...string) error {
	var dirs []string
	for _, file := range files {
		if dir := filepath.Dir(file); !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return parallel.Each(dirs, func(dir string) error { return e.do("sync", dir, func() error { return syncFolder(dir) }) })
}

// makeFolders makes the folders above a file, and returns those that were missing.
func (e *Engine) makeFolders(t *target) ([]string, error) {
	missing, mode := missingFolders(t.real), fs.FileMode(0o777)
	if t.private {
		mode = 0o700
	}
	if len(missing) == 0 {
		return nil, nil
	}
	return missing, e.do("mkdir", missing[0], func() error { return paths.MkdirAll(missing[0], mode) })
}

// missingFolders lists the folders above a file that do not exist, innermost first.
func missingFolders(path string) []string { return paths.MissingFolders(filepath.Dir(path)) }

// removeEmptyFolders leaves those that are in use by now, and links.
func removeEmptyFolders(dirs []string) {
	slices.SortFunc(dirs, func(a, b string) int { return len(b) - len(a) })
	for _, dir := range dirs {
		_ = syscall.Rmdir(dir)
	}
}

func removeIfThere(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
