package attrs

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

const posixACL = "system.posix_acl_access"

// leftOut is true of the ACL, which is handled apart, and of the kernel's
// checksums, which describe the old content.
func leftOut(name string) bool {
	return name == posixACL || name == "security.ima" || name == "security.evm"
}

func readACL(path string) (string, error) {
	acl, err := readOne(path, posixACL)
	if errors.Is(err, unix.ENODATA) || errors.Is(err, errors.ErrUnsupported) {
		return "", nil
	}
	return acl, err
}

func setACL(f *os.File, acl string) error {
	if acl == "" {
		return unix.Fremovexattr(int(f.Fd()), posixACL)
	}
	return setNamed(f, posixACL, acl)
}
