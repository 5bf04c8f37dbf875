package secrets

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// ReadValue reads a secret as a program prints it or an editor saves it: all of
// r, less a byte order mark and one final newline.
func ReadValue(r io.Reader) (string, error) {
	const bom = "\ufeff"
	data, err := io.ReadAll(io.LimitReader(r, MaxSize+int64(len(bom+"\r\n"))+1))
	if err != nil {
		return "", err
	}
	value, cut := strings.CutSuffix(strings.TrimPrefix(string(data), bom), "\n")
	if cut {
		value = strings.TrimSuffix(value, "\r")
	}
	return value, Check(value)
}

// Check reports why value cannot be passed to a server.
func Check(value string) error {
	switch {
	case value == "":
		return errors.New("the value is empty")
	case len(value) > MaxSize:
		return fmt.Errorf("the value is longer than %d KiB; keep larger data in a file", MaxSize>>10)
	case strings.Contains(value, "\x00"):
		return errors.New("the value holds a NUL byte, which no environment variable can; " +
			"if it is UTF-16, save it as UTF-8")
	}
	return nil
}
