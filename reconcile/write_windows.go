package reconcile

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

func readInode(path string, _ fs.FileInfo) inode {
	var info windows.ByHandleFileInformation
	if f, err := os.Open(path); err == nil {
		defer f.Close()
		_ = windows.GetFileInformationByHandle(windows.Handle(f.Fd()), &info) // not every file system counts links
	}
	return inode{links: int(info.NumberOfLinks)}
}

// keepOwner tries its best. Only an administrator can give a file away, and who may read it is in the ACL.
func keepOwner(next *os.File, old *target) error {
	const what = windows.OWNER_SECURITY_INFORMATION
	descriptor, err := windows.GetNamedSecurityInfo(old.real, windows.SE_FILE_OBJECT, what)
	if err != nil || descriptor == nil {
		return nil
	}
	if owner, _, err := descriptor.Owner(); err == nil {
		_ = windows.SetNamedSecurityInfo(next.Name(), windows.SE_FILE_OBJECT, what, owner, nil, nil, nil)
	}
	return nil
}

// encryptedAlone reports a file that is encrypted for its user, while its replacement is not.
func encryptedAlone(next *os.File, old *target) bool {
	encrypted := func(info fs.FileInfo) bool {
		data, ok := info.Sys().(*syscall.Win32FileAttributeData)
		return ok && data.FileAttributes&windows.FILE_ATTRIBUTE_ENCRYPTED != 0
	}
	info, err := next.Stat()
	return encrypted(old.info) && (err != nil || !encrypted(info))
}

// syncFolder has nothing to do: NTFS journals a rename itself.
func syncFolder(string) error { return nil }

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
