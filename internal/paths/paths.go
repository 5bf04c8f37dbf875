// Package paths compares names by the files that they lead to, and gives new files their owner.
package paths

import "os"

// Same reports whether both names lead to one file or folder that exists.
func Same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
