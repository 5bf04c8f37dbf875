package hook

import (
	"crypto/rand"
	"fmt"
	"os"
	"path"
	"path/filepath"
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
	// Host returns the id of the host's process. With it in the receipt's name, a call
	// that the user has declined in one session cannot pass unasked in another.
	Host func() int
}

func (r Receipts) dir() (string, bool) {
	if r.DataDir == nil {
		return "", false
	}
	dir, err := r.DataDir()
	return filepath.Join(dir, "receipts"), err == nil
}

// leaveReceipt writes a receipt with the question that the launcher has yet to ask, if
// any, and reports whether it could. It also removes those that are too old.
func (h *entry) leaveReceipt(tool string, arguments []byte, question string) bool {
	dir, ok := h.Receipts.dir()
	if !ok {
		return false
	}
	_ = paths.MkdirAll(dir, 0o700) // if this fails, so does the write
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !isFresh(entry) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	file := filepath.Join(dir, h.receiptKey(tool, arguments)+"-"+rand.Text())
	return paths.WriteFile(file, []byte(question), 0o600) == nil
}

// redeemReceipt uses up a receipt for the call, if there is one, and returns its question.
func (h *entry) redeemReceipt(tool string, arguments []byte) (question string, found bool) {
	dir, ok := h.Receipts.dir()
	entries, _ := os.ReadDir(dir)
	if !ok || len(entries) == 0 {
		return "", false
	}
	key := h.receiptKey(tool, arguments)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), key) || !isFresh(entry) {
			continue
		}
		file := filepath.Join(dir, entry.Name())
		text, readErr := os.ReadFile(file)
		// Of two calls that find the same receipt, only one can remove it.
		if err := os.Remove(file); err == nil && readErr == nil {
			return string(text), true
		}
	}
	return "", false
}

func isFresh(entry os.DirEntry) bool {
	info, err := entry.Info()
	return err == nil && time.Since(info.ModTime()) < receiptLife
}

// receiptKey names a guard and a call in terms that the hook and the launcher
// share. Hosts respell the punctuation in a tool's name for a hook, and the two
// lines may spell the program's folder differently.
func (h *entry) receiptKey(tool string, arguments []byte) string {
	host := strconv.Itoa(h.Receipts.Host())
	parts := []string{host, string(h.Scope), h.Connector, h.Matcher, string(h.Decision), h.Reason}
	for i, word := range h.Command {
		text := word.String()
		if i == 0 {
			text = path.Base(filepath.ToSlash(text))
		}
		parts = append(parts, text)
	}
	mayBeRespelt := func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	parts = append(parts, strings.FieldsFunc(tool, mayBeRespelt)...)
	return relay.CallKey(fmt.Sprintf("%q", parts), arguments)
}
