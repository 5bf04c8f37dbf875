package reconcile

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
)

// errOvertaken reports that a host wrote its file between our last look and the rename. The host's version stands.
var errOvertaken = errors.New("another program has written the file")

// A host that takes no lock can write at any instant, so a look before a rename
// is not enough. These renames keep what they displace, and look at it afterwards.
// Where the system has no such rename, the plain one has to do.

// renameOver puts temp in the place of a file that is still as it was read.
func (t *target) renameOver(temp string) error {
	if !t.exists() {
		return renameToFree(temp, t.real)
	}
	// In this order, programs that watch the file see it arrive last.
	err := exchange(t.real, temp)
	if errors.Is(err, fs.ErrNotExist) {
		return errOvertaken
	}
	if err != nil {
		return os.Rename(temp, t.real)
	}
	if t.differsFrom(temp) {
		if err := exchange(t.real, temp); err != nil {
			return err
		}
		return errOvertaken
	}
	_ = os.Remove(temp) // the file has been replaced, which an error would deny
	return nil
}

// removeBy removes a file that is still as it was read, by way of the name temp.
func (t *target) removeBy(temp string) error {
	err := os.Rename(t.real, temp)
	if errors.Is(err, fs.ErrNotExist) {
		return removeIfThere(temp)
	}
	if err != nil {
		return err
	}
	if t.differsFrom(temp) {
		if err := renameToFree(temp, t.real); err != nil {
			return err
		}
		return errOvertaken
	}
	_ = os.Remove(temp) // as above
	return nil
}

// differsFrom reports whether the displaced file has other content than was read.
func (t *target) differsFrom(displaced string) bool {
	data, err := os.ReadFile(displaced)
	return err == nil && !bytes.Equal(data, t.data)
}

func renameToFree(from, to string) error {
	err := renameExclusive(from, to)
	switch {
	case errors.Is(err, fs.ErrExist):
		return errOvertaken
	case err != nil:
		return os.Rename(from, to)
	}
	return nil
}
