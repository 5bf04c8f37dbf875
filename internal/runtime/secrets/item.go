package secrets

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zalando/go-keyring"

	"github.com/mcpform/mcpform/internal/version"
)

// A short value is one keystore item, as other tools would store it. A long one
// is split into parts, and its own item then holds a header that points to them.
const (
	service      = "mcpform"
	itemSize     = 2500 // Windows takes 2,560 bytes, macOS about 3,000
	headerPrefix = "mcpform-parts:"
	// headerFormat has the format's version, the parts' generation and their number.
	headerFormat  = headerPrefix + "%d %s %d"
	headerVersion = 1
)

func partName(name, generation string, i int) string {
	return fmt.Sprintf("%s:%s:%d", name, generation, i)
}

// readHead reads the item that bears a secret's name, which holds its value or names its parts.
func readHead(name string) (value string, parts []string, err error) {
	item, err := keyring.Get(service, name)
	if err != nil || !strings.HasPrefix(item, headerPrefix) {
		return item, nil, explain(err)
	}
	var generation string
	var format, count int
	_, err = fmt.Sscanf(item, headerFormat, &format, &generation, &count)
	if err := version.Check(format, headerVersion); err != nil {
		return "", nil, err
	}
	if err != nil || count > MaxSize {
		return "", nil, errors.New("its item in the keystore is damaged; remove it there")
	}
	for i := range count {
		parts = append(parts, partName(name, generation, i))
	}
	return "", parts, nil
}

func read(name string) (string, error) {
	var missed []string
	for {
		value, parts, err := readHead(name)
		if err != nil || parts == nil {
			return value, err
		}
		if slices.Equal(parts, missed) {
			return "", errors.New("a part of it is gone from the keystore; set it again")
		}
		value, err = readParts(parts)
		if !errors.Is(err, ErrNotFound) {
			return value, err
		}
		missed = parts // it may have been replaced while we read
	}
}

func readParts(parts []string) (string, error) {
	var encoded strings.Builder
	for _, part := range parts {
		item, err := keyring.Get(service, part)
		if err != nil {
			return "", explain(err)
		}
		encoded.WriteString(item)
	}
	value, err := base64.StdEncoding.DecodeString(encoded.String())
	return string(value), err
}

// write replaces the head last, so that a failure leaves the old value whole.
func write(name, value string) error {
	_, old, err := readHead(name)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	var parts []string
	if len(value) > itemSize || !utf8.ValidString(value) || strings.HasPrefix(value, headerPrefix) {
		generation := rand.Text()[:8]
		for item := range slices.Chunk(base64.StdEncoding.AppendEncode(nil, []byte(value)), itemSize) {
			part := partName(name, generation, len(parts))
			if err := keyring.Set(service, part, string(item)); err != nil {
				return errors.Join(explain(err), removeItems(parts))
			}
			parts = append(parts, part)
		}
		value = fmt.Sprintf(headerFormat, headerVersion, generation, len(parts))
	}
	if err := keyring.Set(service, name, value); err != nil {
		return errors.Join(explain(err), removeItems(parts))
	}
	return removeItems(old)
}

func remove(name string) error {
	_, parts, err := readHead(name)
	if err != nil {
		return err
	}
	return removeItems(append(parts, name))
}

func removeItems(names []string) error {
	for _, name := range names {
		if err := keyring.Delete(service, name); err != nil && !errors.Is(err, keyring.ErrNotFound) {
			return explain(err)
		}
	}
	return nil
}

// explain turns go-keyring's errors into ours.
func explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, keyring.ErrNotFound):
		return ErrNotFound
	}
	return UnavailableError{err}
}
