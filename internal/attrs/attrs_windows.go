package attrs

import (
	"errors"
	"os"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

// unsupported reports the answers of a file system that lacks a feature.
func unsupported(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) ||
		errors.Is(err, windows.ERROR_INVALID_FUNCTION) || errors.Is(err, windows.ERROR_INVALID_PARAMETER)
}

func readACL(path string) (string, error) {
	descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if unsupported(err) {
		return "", nil
	}
	if err != nil || descriptor == nil {
		return "", err
	}
	return descriptor.String(), nil
}

// setACL writes the list as it is. SetNamedSecurityInfo would add the folder's entries to it.
func setACL(f *os.File, acl string) error {
	descriptor, err := windows.SecurityDescriptorFromString(acl)
	if err != nil {
		return err
	}
	control, _, err := descriptor.Control()
	if err == nil && control&windows.SE_DACL_AUTO_INHERITED != 0 {
		// Without this request, the list would stop following its folder's.
		err = descriptor.SetControl(windows.SE_DACL_AUTO_INHERIT_REQ, windows.SE_DACL_AUTO_INHERIT_REQ)
	}
	if err != nil {
		return err
	}
	name, err := windows.UTF16PtrFromString(f.Name())
	if err != nil {
		return err
	}
	const share = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE
	handle, err := windows.CreateFile(name, windows.READ_CONTROL|windows.WRITE_DAC, share, nil, windows.OPEN_EXISTING, 0, 0)
	if err != nil {
		return err
	}
	err = windows.SetKernelObjectSecurity(handle, windows.DACL_SECURITY_INFORMATION, descriptor)
	return errors.Join(err, windows.CloseHandle(handle))
}

// streamInfo is FILE_STREAM_INFO, which is followed by the rest of its name.
type streamInfo struct {
	next, nameBytes uint32
	_, _            int64
	name            uint16
}

// readNamed returns the alternate data streams, which are Windows' extended attributes.
func readNamed(path string) (map[string]string, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	buf := make([]byte, 64<<10)
	err = windows.GetFileInformationByHandleEx(windows.Handle(f.Fd()), windows.FileStreamInfo, &buf[0], uint32(len(buf)))
	if unsupported(err) || errors.Is(err, windows.ERROR_HANDLE_EOF) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	named := map[string]string{}
	for {
		info := (*streamInfo)(unsafe.Pointer(&buf[0]))
		name := windows.UTF16ToString(unsafe.Slice(&info.name, info.nameBytes/2))
		if name != "" && !strings.HasPrefix(name, "::") { // that one is the content
			data, err := os.ReadFile(path + name)
			if err != nil {
				return nil, err
			}
			named[name] = string(data)
		}
		if info.next == 0 {
			return named, nil
		}
		buf = buf[info.next:]
	}
}

func setNamed(f *os.File, name, value string) error {
	return os.WriteFile(f.Name()+name, []byte(value), 0o600)
}
