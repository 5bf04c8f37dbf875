package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpform/mcpform/internal/inspect/diff"
	"github.com/mcpform/mcpform/internal/inspect/planjson"
	"github.com/mcpform/mcpform/internal/ledger"
	"github.com/mcpform/mcpform/internal/paths"
	"github.com/mcpform/mcpform/internal/term"
	"github.com/mcpform/mcpform/reconcile"
	"github.com/mcpform/mcpform/schema"
)

// finding is one reason for which check fails, or a loss that it only reports.
type finding struct {
	warning bool
	title   string
	// file and line are where to fix it.
	file      string
	line      int
	host      string
	connector string
	detail    string
}

func findings(m *schema.Manifest, e *reconcile.Engine, plan *reconcile.Plan, flags *checkFlags) []finding {
	declared := m.ByID()
	var list []finding
	add := func(f finding, inManifest bool) {
		if c := declared[f.connector]; c != nil && inManifest {
			f.file, f.line = c.File, c.Line
		}
		list = append(list, f)
	}
	for i := range plan.Changes {
		c := &plan.Changes[i]
		if !c.Action.Writes() && c.Action != reconcile.Conflict {
			continue
		}
		f := finding{title: string(c.Action), host: spaced(c.Hosts), connector: c.Connector}
		f.file, f.line = planjson.FullPath(plan.Root, c.File), c.Line
		f.detail = fmt.Sprintf("%s%s: %s", shortPath(c.File), remark(c), fixFor(c))
		if c.Refused {
			f.detail = shortPath(c.File + ": " + c.Reason)
		}
		add(f, !c.Drift && !isAdoptable(*c))
	}
	if path := e.MissingLauncher(plan); len(list) == 0 && path != "" {
		add(finding{title: "launcher", detail: shortPath(path) + " is missing: run mcpform apply"}, false)
	}
	if len(list) == 0 && plan.ChangesLock() {
		lock := filepath.Join(plan.Root, ledger.LockName)
		add(finding{title: "lock", file: lock, detail: ledger.LockName + " is out of date"}, false)
	}
	for _, u := range plan.Unmanaged {
		if flags.exclusive {
			file := planjson.FullPath(plan.Root, u.File)
			add(finding{title: "unmanaged", file: file, host: u.Host, connector: u.Name, detail: "not in the manifest"}, false)
		}
	}
	for _, n := range plan.Notes {
		if n.Level.Loses() {
			f := finding{title: string(n.Level), host: n.Host, connector: n.Connector, detail: n.Field + ": " + n.Reason}
			f.warning = !flags.strict
			add(f, true)
		}
	}
	return list
}

func fixFor(c *reconcile.Change) string {
	switch {
	case c.Action == reconcile.Conflict:
		return "run mcpform apply --adopt " + c.Connector + " to overwrite it"
	case c.Drift:
		return "make the change in the manifest, or run mcpform apply to undo it"
	}
	return "run mcpform apply and commit the result"
}

func errorFindings(err error) []finding {
	var list []finding
	for _, err := range split(err) {
		f := finding{title: "error", detail: err.Error()}
		if fault, ok := errors.AsType[*schema.Fault](err); ok {
			f.file, f.line, f.detail = fault.File, fault.Line, fault.Message
			for _, other := range fault.Related {
				f.detail += fmt.Sprintf(" (%s:%d: %s)", repositoryPath(other.File), other.Line, other.Message)
			}
		}
		list = append(list, f)
	}
	return list
}

// printGitHub prints workflow commands and nothing else, since the runner would
// obey one in a diff. The diff goes to the job's summary.
func (a *app) printGitHub(list []finding, diffs []diff.File) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := func(s string) string {
		return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(data.Replace(term.Safe(s)))
	}
	p := newPrinter(a.stdout)
	for _, f := range list {
		level, place, message := "error", "", f.detail
		if f.warning {
			level = "warning"
		}
		if f.file != "" {
			place = fmt.Sprintf("file=%s,line=%d,", property(repositoryPath(f.file)), max(f.line, 1))
		}
		if f.connector != "" {
			message = fmt.Sprintf("%s on %s: %s", f.connector, f.host, message)
		}
		p.line("::", level, " ", place, "title=mcpform ", f.title, "::", data.Replace(term.Safe(message)))
	}
	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if err := p.Flush(); err != nil || path == "" {
		return err
	}
	summary, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(printMarkdown(summary, list, diffs), summary.Close())
}

func repositoryPath(file string) string {
	if rel, err := filepath.Rel(os.Getenv("GITHUB_WORKSPACE"), file); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return filepath.ToSlash(paths.Near(file))
}

func printMarkdown(w io.Writer, list []finding, diffs []diff.File) error {
	failures := 0
	for _, f := range list {
		if !f.warning {
			failures++
		}
	}
	p := newPrinter(w)
	if failures == 0 {
		p.line("### mcpform: in sync")
	} else {
		p.line("### mcpform: ", count(failures, "problem"))
	}
	if len(list) > 0 {
		p.line("\n| What | Connector | Host | Detail |\n|---|---|---|---|")
	}
	for _, f := range list {
		if f.title == "error" && f.file != "" {
			f.detail = fmt.Sprintf("%s:%d: %s", repositoryPath(f.file), f.line, f.detail)
		}
		p.line("| ", f.title, " | ", cell(f.connector), " | ", cell(f.host), " | ", cell(f.detail), " |")
	}
	for _, d := range diffs {
		text := term.SafeLines(fmt.Sprintf("--- %[1]s\n+++ %[1]s\n%s", shortPath(d.Name), strings.Join(d.Lines, "\n")))
		fence := "``" + ticks(text)
		p.line("\n", fence, "diff\n", text, "\n", fence)
	}
	return p.Flush()
}

// cell puts text in a code span, where links, mentions and HTML are inert.
func cell(s string) string {
	if s == "" {
		return ""
	}
	s = strings.ReplaceAll(term.Safe(s), "|", "\u2502") // no escape of "|" is safe after a backslash
	return ticks(s) + " " + s + " " + ticks(s)
}

// ticks returns a run of backticks that s does not hold.
func ticks(s string) string {
	run := "`"
	for strings.Contains(s, run) {
		run += run
	}
	return run
}
