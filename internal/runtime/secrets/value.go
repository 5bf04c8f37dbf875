package secrets

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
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

// Prompt asks for a secret on a terminal, without showing it. It reads raw keys
// because a terminal's own line editor silently cuts a long token (macOS: at 1,024
// bytes) and hands all but the first line of a paste to the shell.
func Prompt(terminal *os.File, out io.Writer, question string) (string, error) {
	fd := int(terminal.Fd())
	state, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}
	fmt.Fprint(out, question)
	value, err := readKeys(terminal)
	err = errors.Join(err, term.Restore(fd, state))
	fmt.Fprintln(out)
	return value, err
}

func readKeys(keys io.Reader) (string, error) {
	const ctrlC, ctrlD, ctrlU, del = 3, 4, 21, 127
	var line []byte
	buf := make([]byte, MaxSize)
	for {
		n, err := keys.Read(buf)
		for i, key := range buf[:n] {
			switch key {
			case '\r', '\n':
				if len(bytes.Trim(buf[i:n], "\r\n")) > 0 {
					return "", errors.New("the value has several lines; " +
						"give it on standard input, as in: mcpform secrets set NAME < key.pem")
				}
				if bytes.ContainsFunc(line, func(r rune) bool { return r < ' ' && r != '\t' }) {
					return "", errors.New("the value holds a control key, such as an arrow; enter it again")
				}
				return string(line), Check(string(line))
			case ctrlC, ctrlD:
				return "", errors.New("cancelled")
			case ctrlU:
				line = nil
			case del, '\b':
				_, size := utf8.DecodeLastRune(line)
				line = line[:len(line)-size]
			default:
				line = append(line, key)
			}
		}
		if err != nil {
			return "", err
		}
	}
}
