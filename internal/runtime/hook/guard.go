package hook

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/internal/paths"
	"github.com/mcpform/mcpform/internal/runtime/relay"
	"github.com/mcpform/mcpform/schema/kinds"
)

// Guards are a connector's guards as the launcher enforces them. A host's hook may
// not run, as before it is trusted, but no call reaches the server past the launcher.
type Guards struct {
	entries      []*entry
	session, cwd string
}

// NewGuards returns the guards of a launcher's command line, which runs in cwd.
// Of cfg they use Exec and Receipts.
func NewGuards(line *cmdline.Serve, cwd string, cfg Config) *Guards {
	// A host does not tell a server its session's id, so each launch counts as a session.
	g := &Guards{session: rand.Text(), cwd: cwd}
	for _, guard := range line.Guards {
		h := &cmdline.Hook{Connector: line.Connector, Scope: kinds.Scope(line.Scope), Host: line.Host, Dir: line.GuardDir}
		h.Event, h.Matcher, h.Reason = kinds.PreToolUse, guard.Matcher, guard.Reason
		h.Command, h.Timeout = guard.Command, guard.Timeout
		if guard.Action != cmdline.Run {
			h.Decision = kinds.Decision(guard.Action)
		}
		g.entries = append(g.entries, &entry{h, cfg})
	}
	return g
}

// Covers reports whether any guard matches the tool.
func (g *Guards) Covers(tool string) bool {
	return slices.ContainsFunc(g.entries, func(h *entry) bool { return cmdline.Match(h.Matcher, tool) })
}

// Hides reports whether the tool is denied whatever its arguments.
func (g *Guards) Hides(tool string) bool { return g.denial(tool) != nil }

func (g *Guards) denial(tool string) *entry {
	for _, h := range g.entries {
		if h.Decision == kinds.Deny && cmdline.Match(h.Matcher, tool) {
			return h
		}
	}
	return nil
}

// Check returns the strictest answer of the guards that match a call. Those that
// have already let it pass as the host's hooks are not run again.
func (g *Guards) Check(ctx context.Context, tool string, arguments []byte) relay.Verdict {
	if h := g.denial(tool); h != nil {
		return relay.Verdict{Refusal: h.explain(h.fixedAnswer())}
	}
	var questions []string
	for _, h := range g.entries {
		if !cmdline.Match(h.Matcher, tool) {
			continue
		}
		a := g.consult(ctx, h, tool, arguments)
		switch a.Decision {
		case kinds.Deny:
			return relay.Verdict{Refusal: h.explain(a)}
		case kinds.Ask:
			questions = append(questions, h.question(a))
		case kinds.Allow: // the host has approved the call by now
		}
	}
	return relay.Verdict{Question: strings.Join(slices.Compact(questions), " ")}
}

func (g *Guards) consult(ctx context.Context, h *entry, tool string, arguments []byte) answer {
	question, found := h.redeemReceipt(tool, arguments)
	switch {
	case found && question == "":
		return answer{}
	case found:
		return answer{Decision: kinds.Ask, Reason: question}
	case len(h.Command) == 0:
		return h.fixedAnswer()
	}
	ctx, cancel := h.withLimit(ctx)
	defer cancel()
	e := h.newEvent(g.session, g.cwd)
	e.Tool, e.Input = tool, arguments
	a, err := h.runCommand(ctx, e, "")
	if err != nil {
		return h.failure(err)
	}
	return a
}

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
