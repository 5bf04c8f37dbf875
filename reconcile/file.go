package reconcile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/ledger"
	"github.com/mcpform/mcpform/render/edit"
)

// ErrStale reports that an entry moved between planning and applying.
var ErrStale = errors.New("the plan is stale")

// target is a file that may be replaced, as it was last read.
type target struct {
	// real is path with its links followed.
	path, real string
	// private is set if nobody else should read a new file.
	private bool
	// own is set for mcpform's own record. Another hard link to it is a backup, and may keep the old content.
	own    bool
	info   fs.FileInfo
	data   []byte
	access access
}

// privateTarget is a file of mcpform's own.
func privateTarget(path string) *target { return &target{path: path, real: path, private: true} }

func (t *target) exists() bool { return t.info != nil }

func (t *target) read() error {
	t.info, t.data, t.access = nil, nil, access{}
	info, err := os.Stat(t.real)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", t.path)
	case info.Size() > edit.MaxSize:
		return fmt.Errorf("%s is larger than the limit of %d MB", t.path, edit.MaxSize>>20)
	}
	data, err := os.ReadFile(t.real)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // its host has just moved it aside
	}
	t.info, t.data, t.access = info, data, readAccess(t.real, info)
	return err
}

// file is a host's file, with the edit that a plan makes to it.
type file struct {
	target
	name     string
	lock     hosts.LockKind
	lockPath string
	sections []*section
	made     ledger.Additions
	settle   time.Duration

	doc  *edit.Document
	live map[string]map[string]*liveEntry

	changes []fileChange
	// after is nil if the file stays as it is. madeAfter then does not count.
	after     *edit.Document
	madeAfter ledger.Additions
}

type fileChange struct {
	*Change
	section *section
}

// A host that writes in place, or renames the old file away first, leaves it cut
// short or missing for a moment. Such a file is read again until it has settled.
const (
	settleTime = 200 * time.Millisecond
	settleTick = 10 * time.Millisecond
)

// load reads and parses the file, unless it has.
func (f *file) load() error {
	if f.doc != nil {
		return nil
	}
	for start := time.Now(); ; time.Sleep(settleTick) {
		if err := f.read(); err != nil {
			return err
		}
		err := f.parse()
		if err == nil && len(f.data) > 0 || !f.exists() || max(time.Since(f.info.ModTime()), time.Since(start)) > f.settle {
			return err
		}
	}
}

func (f *file) parse() (err error) {
	// Of two formats that share a file, JSON is the stricter.
	format := slices.MinFunc(f.sections, func(a, b *section) int { return len(a.Format) - len(b.Format) }).Format
	f.live = map[string]map[string]*liveEntry{}
	f.doc, err = edit.Parse(format, f.data)
	return f.fault(err)
}

// fault puts the file's name before an error of the editor.
func (f *file) fault(err error) error {
	if at, ok := errors.AsType[*edit.Error](err); ok && at.Line > 0 {
		return fmt.Errorf("%s:%w", f.path, err)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	return nil
}
