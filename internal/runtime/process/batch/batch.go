// Package batch quotes arguments for a Windows batch file such as npx.cmd, which
// cmd.exe reads by rules of its own. It builds everywhere, to be tested everywhere.
package batch

import (
	"errors"
	"strings"
)

// CommandLine returns the command line of a cmd.exe that runs script with args
// and reads nothing in them as a variable, a redirection or another command.
func CommandLine(script string, args []string) (string, error) {
	words := []string{quote(script)}
	for _, arg := range args {
		if strings.ContainsAny(arg, "\r\n\x00") {
			return "", errors.New("an argument holds a line break, which a batch file cannot take; " +
				"pass it in env, or run the program that the batch file starts")
		}
		if arg == "" || strings.TrimFunc(arg, harmless) != "" {
			arg = quote(arg)
		}
		words = append(words, arg)
	}
	// /e:on is for the escape of "%", /v:off keeps "!" literal, /d skips AutoRun,
	// and /s removes exactly the outer quotes.
	return `cmd.exe /e:on /v:off /d /s /c "` + strings.Join(words, " ") + `"`, nil
}

func harmless(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune(`-_.:/\@+`, r)
}

func quote(word string) string {
	var b strings.Builder
	b.WriteByte('"')
	slashes := 0
	for _, c := range []byte(word) {
		switch c {
		case '"':
			// A doubled quote keeps cmd.exe inside the quotes; \" would not.
			b.WriteString(strings.Repeat(`\`, slashes) + `""`)
		case '%':
			// "%" has no escape on a command line, but an empty slice of a
			// variable after it keeps it from opening a name.
			b.WriteString(`%%cd:~,%`)
		default:
			b.WriteByte(c)
		}
		slashes++
		if c != '\\' {
			slashes = 0
		}
	}
	b.WriteString(strings.Repeat(`\`, slashes) + `"`)
	return b.String()
}
