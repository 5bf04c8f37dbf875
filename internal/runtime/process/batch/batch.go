// Package batch quotes arguments for a Windows batch file such as npx.cmd, which
// cmd.exe reads by rules of its own. It builds everywhere, to be tested everywhere.
package batch

import (
	"errors"
	"regexp"
	"strings"
)

var (
	harmless = regexp.MustCompile(`^[-\w.:/\\@+]+$`)
	// beforeQuote matches the backslashes that would escape a quote unless they are doubled.
	beforeQuote = regexp.MustCompile(`(\\+)("|$)`)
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
		if !harmless.MatchString(arg) {
			arg = quote(arg)
		}
		words = append(words, arg)
	}
	// /e:on is for the escape of "%", /v:off keeps "!" literal, /d skips AutoRun,
	// and /s removes exactly the outer quotes.
	return `cmd.exe /e:on /v:off /d /s /c "` + strings.Join(words, " ") + `"`, nil
}

func quote(word string) string {
	word = beforeQuote.ReplaceAllString(word, "$1$1$2")
	// A doubled quote keeps cmd.exe inside the quotes; \" would not. "%" has no escape on a
	// command line, but an empty slice of a variable after it keeps it from opening a name.
	return `"` + strings.NewReplacer(`"`, `""`, "%", "%%cd:~,%").Replace(word) + `"`
}
