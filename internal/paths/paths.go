// Package paths compares names by the files that they lead to, and gives new files their owner.
package paths

import (
	"errors"
	"io/fs"
	"os"
)

// Same reports whether both names lead to one file or folder that exists.
func Same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// IsMissing reports whether a name is known to lead to nothing.
func IsMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}
