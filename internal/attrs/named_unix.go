//go:build linux || darwin

package attrs

import (
	"errors"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

func readNamed(path string) (map[string]string, error) {
	names, err := fetch(func(buf []byte) (int, error) { return unix.Listxattr(path, buf) })
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	named := map[string]string{}
	for name := range strings.SplitSeq(names, "\x00") {
		if name == "" || leftOut(name) {
			continue
		}
		named[name], err = readOne(path, name)
		if err != nil {
			return nil, err
		}
	}
	return named, nil
}

func readOne(path, name string) (string, error) {
	return fetch(func(buf []byte) (int, error) { return unix.Getxattr(path, name, buf) })
}

func setNamed(f *os.File, name, value string) error {
	return unix.Fsetxattr(int(f.Fd()), name, []byte(value), 0)
}

// fetch makes a call that tells the size of its answer when it is given no buffer.
func fetch(call func(buf []byte) (int, error)) (string, error) {
	size, err := call(nil)
	if err != nil || size == 0 {
		return "", err
	}
	buf := make([]byte, size)
	size, err = call(buf)
	if err != nil {
		return "", err
	}
	return string(buf[:size]), nil
}
