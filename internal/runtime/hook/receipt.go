package hook

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/mcpform/mcpform/internal/paths"
	"github.com/mcpform/mcpform/internal/runtime/relay"
)

// receiptLife leaves the user time to answer the host's prompt.
const receiptLife = time.Hour

// Receipts is how a host's hook tells the launcher that a guard has had its say
// on a call, so that no command runs twice and nobody is asked twice. A receipt
// is a file that is good for one call, with those arguments, from that process of
// the host. Without one the launcher runs the guard itself, so nothing here fails.
type Receipts struct {
	// DataDir returns $MCPFORM_HOME. If it is nil, there are no receipts.
	DataDir func() (string, error)
	// Hosts returns the ids of the processes that may be the host.
	Hosts func() []int
}

func (r Receipts) dir() (string, bool) {
	if r.DataDir == nil {
		return "", false
	}
	dir, err := r.DataDir()
	return filepath.Join(dir, "receipts"), err == nil
}

// leave writes a receipt, and removes those that are too old.
func (r Receipts) leave(s *entry, tool string, arguments []byte) {
	dir, ok := r.dir()
	if !ok || paths.MkdirAll(dir, 0o700) != nil {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !isFresh(entry) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	f, err := os.CreateTemp(dir, receiptKey(s, tool, arguments)+"-*")
	if err != nil {
		return
	}
	defer f.Close()
	for _, pid := range r.Hosts() {
		fmt.Fprintln(f, pid)
	}
}

// redeem uses up a receipt for the call, and reports whether there was one.
func (r Receipts) redeem(s *entry, tool string, arguments []byte) bool {
	dir, ok := r.dir()
	if !ok {
		return false
	}
	entries, _ := os.ReadDir(dir)
	key := receiptKey(s, tool, arguments)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), key) || !isFresh(entry) {
			continue
		}
		file := filepath.Join(dir, entry.Name())
		if !r.isFromOurHost(file) {
			continue
		}
		// Of two calls that find the same receipt, only one can remove it.
		if err := os.Remove(file); err == nil {
			return true
		}
	}
	return false
}

// isFromOurHost keeps a call that the user has declined in one session from passing unasked in another.
func (r Receipts) isFromOurHost(file string) bool {
	text, _ := os.ReadFile(file)
	writers := strings.Fields(string(text))
	return slices.ContainsFunc(r.Hosts(), func(pid int) bool { return slices.Contains(writers, strconv.Itoa(pid)) })
}

func isFresh(entry os.DirEntry) bool {
	info, err := entry.Info()
	return err == nil && time.Since(info.ModTime()) < receiptLife
}

// receiptKey names a guard and a call in terms that the hook and the launcher
// share. Hosts respell the punctuation in a tool's name for a hook, and the two
// lines may spell the program's folder differently.
func receiptKey(s *entry, tool string, arguments []byte) string {
	parts := []string{string(s.Scope), s.Connector, s.Matcher, string(s.Decision), s.Reason}
	for i, word := range s.Command {
		text := word.String()
		if i == 0 {
			text = path.Base(filepath.ToSlash(text))
		}
		parts = append(parts, text)
	}
	parts = append(parts, strings.FieldsFunc(tool, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) })...)
	return relay.CallKey(fmt.Sprintf("%q", parts), arguments)
}
