//go:build unix

package paths

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// HandOver gives what root has made to the owner of the folder that it is in, so
// that a run under sudo locks nobody out. For other users it does nothing.
func HandOver(path string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	folder, err := os.Stat(filepath.Dir(path))
	if err != nil {
		return err
	}
	owner, _ := folder.Sys().(*syscall.Stat_t)
	if owner.Uid == 0 {
		return nil
	}
	err = os.Lchown(path, int(owner.Uid), int(owner.Gid))
	// In some containers and on some mounts root cannot give files away. It is an ordinary user there.
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}
