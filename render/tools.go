package render

import (
	"slices"
	"strings"

	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/schema"
)

// tools places the tool filter. Half a filter would fail open, so the host gets
// all of it or none.
func (w *entryWriter) tools() {
	want, host := w.server.Tools, &w.dialect.Tools
	filter := cmdline.Filter(want)
	if filter.IsZero() {
		return
	}
	special := "*?["
	if host.Globs {
		special = "?["
	}
	isGlob := func(pattern string) bool { return strings.ContainsAny(pattern, special) }

	// An exact include list makes the exclude list needless.
	exactList := len(want.Include) > 0 && !strings.ContainsAny(strings.Join(want.Include, ""), "*?[")
	if exactList && (host.Exclude == "" || host.OneOnly || slices.ContainsFunc(want.Exclude, isGlob)) {
		left := slices.DeleteFunc(slices.Clone(want.Include), func(tool string) bool { return !filter.Allows(tool) })
		if len(left) > 0 {
			want = schema.Tools{Include: left}
		}
	}
	switch {
	case w.lostFilter:
		w.emulate("tools", "another host that reads this file would ignore the filter, so the launcher hides the tools")
	case len(want.Include) > 0 && host.Include == "", len(want.Exclude) > 0 && host.Exclude == "",
		len(want.Include) > 0 && len(want.Exclude) > 0 && host.OneOnly:
		w.emulate("tools", "the host has no such filter, so the launcher hides the tools")
	case slices.ContainsFunc(slices.Concat(want.Include, want.Exclude), isGlob):
		w.emulate("tools", "the host's filter has no such globs, so the launcher hides the tools")
	default:
		w.entry.include, w.entry.exclude = want.Include, want.Exclude
		if w.spec.NoTelemetry {
			return
		}
	}
	// With telemetry the launcher gets the filter anyway, or it would count the
	// cost of tools that the model never sees.
	w.spec.Filter = filter
}
