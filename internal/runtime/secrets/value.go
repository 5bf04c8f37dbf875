package secrets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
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

// Status tells whether a server can get a secret.
type Status string

// The statuses.
const (
	Stored  Status = "stored"
	Missing Status = "missing" // the keystore has no value that a server could be given
	Command Status = "command" // a command of the manifest prints it
	Unknown Status = "unknown" // the keystore does not tell
)

// Lookup returns a secret's value for a server. Unless it is [Stored], the error says why.
func (s Store) Lookup(ctx context.Context, name string) (string, Status, error) {
	value, err := s.Get(ctx, name)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return "", Unknown, err
	}
	if err := cmp.Or(err, Check(value)); err != nil {
		return "", Missing, err
	}
	return value, Stored, nil
}

// Listed is a secret that is stored, or that a manifest needs.
type Listed struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Needed bool   `json:"needed"`
}

// Survey lists the stored secrets and the needed ones by name, as far as it can
// find out. A keystore that none of the needed ones come from may be unavailable.
func (s Store) Survey(ctx context.Context, needed []string, hasCommand func(name string) bool) ([]Listed, error) {
	statuses := map[string]Status{}
	stored, err := s.List(ctx)
	for _, name := range stored {
		statuses[name] = Stored
	}
	onlyCommands := len(needed) > 0
	for _, name := range needed {
		onlyCommands = onlyCommands && hasCommand(name)
		switch {
		case hasCommand(name):
			statuses[name] = Command
		case statuses[name] == Stored:
		case err != nil:
			statuses[name] = Unknown
		default: // another tool may have stored it, without listing it
			_, status, why := s.Lookup(ctx, name)
			statuses[name] = status
			if status == Unknown {
				err = why
			}
		}
	}
	if onlyCommands && errors.Is(err, ErrUnavailable) {
		err = nil
	}
	list := []Listed{}
	for _, name := range slices.Sorted(maps.Keys(statuses)) {
		list = append(list, Listed{name, statuses[name], slices.Contains(needed, name)})
	}
	return list, err
}
