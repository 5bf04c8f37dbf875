// Package safefile replaces files in one step: through links, with the same
// readers, and without losing what another program writes meanwhile.
package safefile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpform/mcpform/internal/paths"
	"github.com/mcpform/mcpform/render/edit"
)

// File is a file that may be replaced, as it was last read.
type File struct {
	// Real is Path with its links followed.
	Path, Real string
	// Private is set if nobody else should read a new file.
	Private bool
	// Own is set for a record of mcpform's. Another hard link to it is a backup, and may keep the old content.
	Own bool
	// Info is nil if the file does not exist.
	Info   fs.FileInfo
	Data   []byte
	access access
}

// At returns the file that a path leads to, unread. It need not exist.
func At(path string) (*File, error) {
	resolved, err := paths.Resolve(path)
	return &File{Path: path, Real: resolved}, err
}

// Own returns a private file of mcpform's, unread.
func Own(path string) *File { return &File{Path: path, Real: path, Private: true, Own: true} }

// Replace swaps an existing file's content: through links, in one step, and keeping its readers.
func Replace(path string, data []byte) error {
	f, err := At(path)
	if err != nil {
		return err
	}
	if err := f.Read(); err != nil {
		return err
	}
	return Writer{}.Replace(f, NewTag(), data)
}

// Exists reports whether the file was there when it was read.
func (f *File) Exists() bool { return f.Info != nil }

// Read reads the file and who may reach it. That it is missing is no error.
func (f *File) Read() error {
	f.Info, f.Data, f.access = nil, nil, access{}
	info, err := os.Stat(f.Real)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", f.Path)
	case info.Size() > edit.MaxSize:
		return fmt.Errorf("%s is larger than the limit of %d MB", f.Path, edit.MaxSize>>20)
	}
	data, err := os.ReadFile(f.Real)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // its host has just moved it aside
	}
	f.Info, f.Data, f.access = info, data, readAccess(f.Real, info)
	return err
}

// Temp is where a write stages the file: beside it, so that the rename is atomic.
// The tag keeps apart the writes of different runs.
func (f *File) Temp(tag string) string {
	return filepath.Join(filepath.Dir(f.Real), "."+filepath.Base(f.Real)+".mcpform-"+tag)
}

// NewTag returns a tag that no other run has.
func NewTag() string { return strings.ToLower(rand.Text()[:10]) }

// FixedTag is for a file that is only written under a lock. The next write takes
// over what a killed one left behind, so nobody has to remember its name.
const FixedTag = "next"
