package attrs

import (
	"encoding/binary"
	"errors"
	"math"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// leftOut is true of the attributes that the system gives out, and no program can set.
func leftOut(name string) bool { return name == "com.apple.provenance" || name == "com.apple.macl" }

// The ACL travels as a filesec behind a reference, as getattrlist(2) describes.
type (
	reference struct{ Offset, Length uint32 }
	filesec   struct {
		Magic          uint32
		Owner, Group   [16]byte
		Entries, Flags uint32
	}
)

const (
	filesecMagic = 0x012cc16d
	noACL        = math.MaxUint32
)

func aclRequest() *unix.Attrlist {
	return &unix.Attrlist{Bitmapcount: unix.ATTR_BIT_MAP_COUNT, Commonattr: unix.ATTR_CMN_EXTENDED_SECURITY}
}

func readACL(path string) (string, error) {
	name, err := unix.BytePtrFromString(path)
	if err != nil {
		return "", err
	}
	var answer struct {
		size uint32
		reference
		data [4096]byte // an ACL has at most 128 entries of 24 bytes
	}
	// x/sys wraps setattrlist, but not this call.
	_, _, errno := syscall.Syscall6(syscall.SYS_GETATTRLIST, uintptr(unsafe.Pointer(name)),
		uintptr(unsafe.Pointer(aclRequest())), uintptr(unsafe.Pointer(&answer)), unsafe.Sizeof(answer), 0, 0)
	switch {
	case errno == unix.EINVAL, errors.Is(errno, errors.ErrUnsupported):
		return "", nil
	case errno != 0:
		return "", errno
	case int(answer.Length) > len(answer.data):
		return "", unix.ERANGE
	}
	return string(answer.data[:answer.Length]), nil
}

func setACL(f *os.File, acl string) error {
	// Encoding values of a fixed size cannot fail.
	data := []byte(acl)
	if acl == "" {
		data, _ = binary.Append(nil, binary.NativeEndian, filesec{Magic: filesecMagic, Entries: noACL})
	}
	ref := reference{Offset: uint32(unsafe.Sizeof(reference{})), Length: uint32(len(data))}
	request, _ := binary.Append(nil, binary.NativeEndian, ref)
	return unix.Setattrlist(f.Name(), aclRequest(), append(request, data...), unix.FSOPT_NOFOLLOW)
}
