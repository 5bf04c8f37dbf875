package render

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/render/edit"
)

// hooksKey holds the events in a file, and the commands in a group.
const hooksKey = "hooks"

// hookMargin is how much longer the host waits than the hook does. A host lets
// a call through when its own time is up, so the hook's must be up first.
const hookMargin = 10 * time.Second

// hookEntry returns a hook as an element of its event's list, and false if its
// command line cannot be spelled.
func (r *renderer) hookEntry(d *hosts.Hooks, event *hosts.HookEvent, spec *cmdline.Hook, program string) (edit.Value, bool) {
	form, entry, handler := &d.Entry, edit.Value{}, edit.Value{}
	set := func(object *edit.Value, key string, v edit.Value) { *object = object.With([]string{key}, v) }
	if !form.Untyped {
		set(&handler, "type", edit.Str("command"))
	}

	shell := r.hookShell(form)
	if !r.Portable && r.Machine.OS == "windows" {
		program = strings.ReplaceAll(program, `\`, "/") // which needs no quotes in any shell
	}
	// Where the host blocks on failure by itself, any shell will do.
	line, ok := spec.Line(program, shell, form.FailClosed == "" || shell != hosts.POSIXOrPowerShell)
	set(&handler, "command", edit.Str(line))
	if r.Portable && form.WindowsKey != "" {
		line, _ := spec.Line(program, form.Windows, true)
		set(&handler, form.WindowsKey, edit.Str(line))
	}

	limit := (spec.Limit() + hookMargin + time.Second - 1).Truncate(time.Second)
	if event.Limit > 0 {
		limit = min(limit, event.Limit)
	}
	set(&handler, form.Timeout, edit.Num(float64(limit/form.Unit)))
	if form.FailClosed != "" && spec.Guards() {
		set(&handler, form.FailClosed, edit.Boolean(true))
	}

	if spec.Event.HasTool() && !event.NoMatcher {
		set(&entry, "matcher", edit.Str(spec.Pattern(d)))
	}
	if form.Grouped {
		set(&entry, hooksKey, edit.Value{Kind: edit.List, Items: []edit.Value{handler}})
		return entry, ok
	}
	return edit.Value{Kind: edit.Object, Fields: append(entry.Fields, handler.Fields...)}, ok
}

// hookShell returns what may read an entry's "command".
func (r *renderer) hookShell(form *hosts.HookEntry) hosts.Shell {
	switch {
	case r.Portable && form.WindowsKey != "", !r.Portable && r.Machine.OS != "windows":
		return hosts.POSIX
	case r.Portable && form.Windows == hosts.PowerShell:
		return hosts.POSIXOrPowerShell
	}
	return form.Windows
}

// InOverlay returns the id that a section of hooks has in one of [hosts.Hooks.Overlays].
func InOverlay(id string) string { return strings.TrimPrefix(id, hooksKey+".") }

// hookSection returns the list of one event. Its id is its key path.
func hookSection(id string, d *hosts.Hooks) (*Section, bool) {
	if d == nil || !d.HasList(InOverlay(id)) || id == InOverlay(id) && d.Overlays == nil {
		return nil, false
	}
	container := edit.Container{Path: strings.Split(id, "."), Requires: constants(d.Header), NameOf: func(v edit.Value) string {
		if IsVacancy(v) {
			return strings.TrimPrefix(v.Get("matcher").Text, vacancyPrefix)
		}
		// A group in which the user has put a hook too is not ours to change or remove.
		if handlers := hookHandlers(v); len(handlers) == 1 {
			return cmdline.HookName(handlers[0].Get("command").Text)
		}
		return ""
	}}
	return &Section{ID: id, Format: edit.Format(d.Format), Container: container, Codec: hookCodec{}}, true
}

const vacancyPrefix = "mcpform keeps the place of "

// Vacancy returns a group that runs nothing, to keep the place of the hook of
// that name. It counts as no entry, and that hook fills it if it comes back.
func Vacancy(name string) edit.Value {
	return edit.Value{Kind: edit.Object, Fields: []edit.Field{
		{Key: "matcher", Value: edit.Str(vacancyPrefix + name)},
		{Key: hooksKey, Value: edit.Value{Kind: edit.List}},
	}}
}

// IsVacancy reports whether an element of an event's list is a [Vacancy].
func IsVacancy(v edit.Value) bool {
	return strings.HasPrefix(v.Get("matcher").Text, vacancyPrefix) && len(hookHandlers(v)) == 0
}

func hookHandlers(entry edit.Value) []edit.Value {
	if group := entry.Get(hooksKey); group.Kind == edit.List {
		return group.Items
	}
	return []edit.Value{entry}
}

// Strays returns the names of our hooks that share a group of an event's list with others.
func Strays(list edit.Value) []string {
	var names []string
	for _, entry := range list.Items {
		handlers := hookHandlers(entry)
		for _, handler := range handlers {
			if name := cmdline.HookName(handler.Get("command").Text); name != "" && len(handlers) > 1 {
				names = append(names, name)
			}
		}
	}
	return names
}

// hookCodec takes every key of an entry for ours but its labels, since hosts
// have many, such as "async" and "if", that would disarm a guard.
type hookCodec struct{}

func isLabel(key string) bool { return key == "name" || key == "description" || key == "statusMessage" }

func (hookCodec) Fingerprint(v edit.Value) string {
	if IsVacancy(v) {
		return ""
	}
	text, _ := meaning(v).MarshalJSON() // a parsed value always has a JSON form
	return digest(text)
}

// meaning drops the labels, sorts the keys and respells the numbers.
func meaning(v edit.Value) edit.Value {
	out := edit.Value{Kind: v.Kind, Text: v.Text}
	if n, err := strconv.ParseFloat(v.Text, 64); v.Kind == edit.Number && err == nil {
		return edit.Num(n)
	}
	for _, item := range v.Items {
		out.Items = append(out.Items, meaning(item))
	}
	for _, f := range v.Fields {
		if !isLabel(f.Key) {
			out.Fields = append(out.Fields, edit.Field{Key: f.Key, Value: meaning(f.Value)})
		}
	}
	slices.SortStableFunc(out.Fields, func(a, b edit.Field) int { return strings.Compare(a.Key, b.Key) })
	return out
}

func (c hookCodec) Merge(live, want edit.Value) edit.Value {
	if had, group := live.Get(hooksKey).Items, want.Get(hooksKey).Items; len(had) == 1 && len(group) == 1 {
		want = want.With([]string{hooksKey}, edit.Value{Kind: edit.List, Items: []edit.Value{c.Merge(had[0], group[0])}})
	}
	for _, f := range live.Fields {
		if isLabel(f.Key) {
			want = want.With([]string{f.Key}, f.Value)
		}
	}
	return want
}

// Role hides a command line that no manifest has: it may hold anything.
func (hookCodec) Role(path []string) Role {
	if len(path) == 0 || slices.ContainsFunc(path, isLabel) {
		return Foreign
	}
	if slices.Contains([]string{"matcher", "type", "timeout", "timeoutSec"}, path[len(path)-1]) {
		return Setting
	}
	return Credential
}
