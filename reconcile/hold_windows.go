package reconcile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sys/windows"
)

// tryHoldFolder stands for a folder's lock with a named object, which lasts as long as a handle to it.
func tryHoldFolder(dir string) (release func(), ok bool) {
	name := fmt.Sprintf("mcpform-%x", sha256.Sum256([]byte(strings.ToLower(dir))))
	handle, err := windows.CreateMutex(nil, false, windows.StringToUTF16Ptr(name))
	release = func() { _ = windows.CloseHandle(handle) }
	if errors.Is(err, windows.ERROR_ALREADY_EXISTS) {
		release()
		return nil, false
	}
	return release, true
}
