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
	"github.com/mcpform/mcpform/internal/safefile"
	"github.com/mcpform/mcpform/render/edit"
)

// ErrStale reports that an entry moved between planning and applying.
var ErrStale = errors.New("the plan is stale")

// file is a host's file, with the edit that a plan makes to it.
type file struct {
	safefile.File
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

// fileChange is a change with the section that it is made in.
type fileChange struct {
	*Change
	section *section
	// regained holds the host's keys that come back to the entry.
	regained edit.Value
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
		if err := f.Read(); err != nil {
			return err
		}
		err := f.parse()
		if err == nil && len(f.Data) > 0 || !f.Exists() || max(time.Since(f.Info.ModTime()), time.Since(start)) > f.settle {
			return err
		}
	}
}

func (f *file) parse() (err error) {
	// Only JSON and JSONC can share a file, and then a comment would break the host that reads JSON.
	format := f.sections[0].Format
	if slices.ContainsFunc(f.sections, func(s *section) bool { return s.Format == edit.JSON }) {
		format = edit.JSON
	}
	f.live = map[string]map[string]*liveEntry{}
	f.doc, err = edit.Parse(format, f.Data)
	return f.fault(err)
}

// fault puts the file's name before an error of the editor.
func (f *file) fault(err error) error {
	if at, ok := errors.AsType[*edit.Error](err); ok && at.Line > 0 {
		return fmt.Errorf("%s:%w", f.Path, err)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	return nil
}

// checkWritable goes by the mode, so that root leaves a read-only file alone too.
func (f *file) checkWritable() error {
	if f.Exists() && f.Info.Mode().Perm()&0o222 == 0 {
		return f.readOnlyError()
	}
	return f.CheckLinks()
}

func (f *file) readOnlyError() error {
	what := f.Path + " is read-only"
	if isLink(f.Path) {
		what = fmt.Sprintf("%s is a link to the read-only %s", f.Path, f.Real)
	}
	return fmt.Errorf(`%s; if Nix or another tool makes this file, `+
		`give that tool the output of "mcpform render --host ID"`, what)
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}
