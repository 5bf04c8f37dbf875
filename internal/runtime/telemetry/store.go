package telemetry

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpform/mcpform/internal/lockfile"
	"github.com/mcpform/mcpform/internal/paths"
)

// The store keeps the newest days that fit both limits.
const (
	maxAge  = 90 * 24 * time.Hour
	maxSize = 16 << 20
	// blockSize is the least that a file takes on disk.
	blockSize = 4096
)

// store is a folder with a file for each source and day, so that a write touches
// little and age is dropped by the file. Writers take turns and replace files
// whole; readers need no lock.
type store struct{ dir string }

func storeIn(dataDir string) store { return store{filepath.Join(dataDir, "telemetry")} }

// path hashes the source, whose names need not be fit for a file's.
func (st store) path(s *sheet) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%q%q", s.Connector, s.Host, s.Scope))
	return filepath.Join(st.dir, fmt.Sprintf("%s-%x.json", s.Day.Format(time.DateOnly), sum[:8]))
}

// add counts s in. After an error it has not, and may be tried again.
func (st store) add(ctx context.Context, s *sheet) error {
	return lockfile.Do(ctx, filepath.Join(st.dir, "lock"), func() error { return st.merge(s) })
}

func (st store) merge(s *sheet) error {
	path := st.path(s)
	sum, err := readSheet(path)
	fresh := errors.Is(err, fs.ErrNotExist) || errors.Is(err, errDamaged)
	if fresh {
		sum = newSheet(s.Source, s.Day)
	} else if err != nil {
		return err
	}
	sum.add(s)
	data, err := json.Marshal(sum)
	if err != nil {
		return err
	}
	// No sync: a crash may cost a day's counts, but no launcher waits for the disk.
	temp := filepath.Join(st.dir, "next")
	if err := paths.WriteFile(temp, data, 0o600); err != nil {
		return err
	}
	if err := os.Rename(temp, path); err != nil {
		return err
	}
	if fresh || len(data) > 16*blockSize {
		_ = st.prune(s.Day) // the next new file tries again
	}
	return nil
}

// file is a sheet in the store.
type file struct {
	path string
	day  time.Time
}

// files lists the sheets, oldest first.
func (st store) files() ([]file, error) {
	entries, err := os.ReadDir(st.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var files []file
	for _, entry := range entries {
		name := entry.Name()
		day, err := time.Parse(time.DateOnly, name[:min(len(name), len(time.DateOnly))])
		if err == nil && strings.HasSuffix(name, ".json") {
			files = append(files, file{filepath.Join(st.dir, name), day})
		}
	}
	return files, err
}

func (st store) prune(today time.Time) error {
	files, err := st.files()
	var size int64
	for _, f := range slices.Backward(files) {
		if info, err := os.Stat(f.path); err == nil {
			size += max(info.Size(), blockSize)
		}
		if size > maxSize || today.Sub(f.day) >= maxAge {
			err = errors.Join(err, os.Remove(f.path))
		}
	}
	return err
}
