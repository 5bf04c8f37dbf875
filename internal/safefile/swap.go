package safefile

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
)

// ErrOvertaken reports that another program wrote the file between our last look
// and the rename. Its version stands.
var ErrOvertaken = errors.New("another program has written the file")

// A host that takes no lock can write at any instant, so a look before a rename
// is not enough. These renames keep what they displace, and look at it afterwards.
// Where the system has no such rename, the plain one has to do.

// RenameOver puts temp in the place of a file that is still as it was read.
func (f *File) RenameOver(temp string) error {
	if !f.Exists() {
		return renameToFree(temp, f.Real)
	}
	// In this order, programs that watch the file see it arrive last.
	err := exchange(f.Real, temp)
	if errors.Is(err, fs.ErrNotExist) {
		return ErrOvertaken
	}
	if err != nil {
		return os.Rename(temp, f.Real)
	}
	if f.differsFrom(temp) {
		if err := exchange(f.Real, temp); err != nil {
			return err
		}
		return ErrOvertaken
	}
	_ = os.Remove(temp) // the file has been replaced, which an error would deny
	return nil
}

// RemoveBy removes a file that is still as it was read, by way of the name temp.
func (f *File) RemoveBy(temp string) error {
	err := os.Rename(f.Real, temp)
	if errors.Is(err, fs.ErrNotExist) {
		return RemoveIfThere(temp)
	}
	if err != nil {
		return err
	}
	if f.differsFrom(temp) {
		if err := renameToFree(temp, f.Real); err != nil {
			return err
		}
		return ErrOvertaken
	}
	_ = os.Remove(temp) // as above
	return nil
}

// differsFrom reports whether the displaced file has other content than was read.
func (f *File) differsFrom(displaced string) bool {
	data, err := os.ReadFile(displaced)
	return err == nil && !bytes.Equal(data, f.Data)
}

func renameToFree(from, to string) error {
	err := renameExclusive(from, to)
	switch {
	case errors.Is(err, fs.ErrExist):
		return ErrOvertaken
	case err != nil:
		return os.Rename(from, to)
	}
	return nil
}
