//go:build !linux && !darwin && !windows

package attrs

import (
	"errors"
	"os"
)

// Attributes are not read on systems for which mcpform is not released.

func readACL(string) (string, error)              { return "", nil }
func readNamed(string) (map[string]string, error) { return nil, nil }
func setACL(*os.File, string) error               { return errors.ErrUnsupported }
func setNamed(*os.File, string, string) error     { return errors.ErrUnsupported }
