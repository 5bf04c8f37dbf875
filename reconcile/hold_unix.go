//go:build unix

package reconcile

import (
	"os"

	"github.com/gofrs/flock"
)

// tryHoldFolder locks the folder itself, which leaves nothing in it. It is not ok
// only if someone else has the lock: some file systems cannot lock a folder at all.
func tryHoldFolder(dir string) (release func(), ok bool) {
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	held, err := lock.TryLock()
	return func() { _ = lock.Close() }, held || err != nil
}
