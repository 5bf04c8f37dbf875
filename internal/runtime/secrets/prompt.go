package secrets

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/term"
)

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
