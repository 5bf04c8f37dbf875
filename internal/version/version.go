// Package version refuses a stored format that this release does not know.
package version

import (
	"errors"
	"fmt"
)

// Check returns an error unless got is a format version from 1 up to known.
// The error reads on from the name of what is stored.
func Check(got, known int) error {
	switch {
	case got > known:
		return fmt.Errorf("it has format version %d, and this mcpform reads up to %d; upgrade mcpform", got, known)
	case got < 1:
		return errors.New("it has no format version, so mcpform did not write it")
	}
	return nil
}
