package render

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/schema"
)

// tools places the tool filter. Half a filter would fail open, so the host gets
// all of it or none.
func (j *job) tools() {
	want, host := j.server.Tools, &j.dialect.Tools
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
		if left := slices.DeleteFunc(slices.Clone(want.Include), func(tool string) bool { return !filter.Allows(tool) }); len(left) > 0 {
			want = schema.Tools{Include: left}
		}
	}
	switch {
	case j.lostFilter:
		j.emulate("tools", "another host that reads this file would ignore the filter, so the launcher hides the tools")
	case len(want.Include) > 0 && host.Include == "", len(want.Exclude) > 0 && host.Exclude == "",
		len(want.Include) > 0 && len(want.Exclude) > 0 && host.OneOnly:
		j.emulate("tools", "the host has no such filter, so the launcher hides the tools")
	case slices.ContainsFunc(slices.Concat(want.Include, want.Exclude), isGlob):
		j.emulate("tools", "the host's filter has no such globs, so the launcher hides the tools")
	default:
		j.entry.include, j.entry.exclude = want.Include, want.Exclude
		if j.spec.NoTelemetry {
			return
		}
	}
	// With telemetry the launcher gets the filter anyway, or it would count the
	// cost of tools that the model never sees.
	j.spec.Filter = filter
}

// timeout places the limit of a tool call. It is no reason to bridge a server.
func (j *job) timeout() {
	want, host := j.server.Timeout, &j.dialect.Timeout
	if want == 0 {
		return
	}
	var why string
	switch {
	case j.guardTime() > 0:
		why = "the host's limit would count the time that guards take"
	case host.Key == "":
		why = "the host has no limit for a tool call"
	case host.Startup && want < host.Default:
		why = "the host's limit would cut the server's start short too"
	case !host.Fractions && want%host.Unit != 0:
		why = "the host counts in whole seconds"
	}
	byLauncher := why != "" && (j.wrapped || j.server.Transport == schema.Stdio)
	switch {
	case byLauncher:
		j.spec.Timeout = want
		j.emulate("timeoutMs", why+", so the launcher keeps the time")
	case why != "":
		j.add(newNote("timeoutMs", Downgraded, why).WithFix(`"wrapForTelemetry: true" lets the launcher keep the time`))
	}

	limit := host.Max
	if host.Key == "" {
		limit = host.Default
	}
	if limit > 0 && want > limit {
		j.note("timeoutMs", Downgraded, fmt.Sprintf("the host ends a call after %d s", limit/time.Second))
	}
	want += j.guardTime()
	if limit > 0 {
		want = min(want, limit)
	}
	if host.Key == "" || byLauncher && host.Startup && want <= host.Default {
		return
	}
	if !host.Fractions {
		want = (want + host.Unit - 1).Truncate(host.Unit)
	}
	j.entry.timeout = want
}
