//go:build !linux && !darwin

package reconcile

import "errors"

func exchange(_, _ string) error { return errors.ErrUnsupported }

func renameExclusive(_, _ string) error { return errors.ErrUnsupported }
