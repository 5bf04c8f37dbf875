package render

import (
	"fmt"
	"time"

	"github.com/mcpform/mcpform/schema"
)

// timeout places the limit of a tool call. It is no reason to bridge a server.
func (w *entryWriter) timeout() {
	want, host := w.server.Timeout, &w.dialect.Timeout
	if want == 0 {
		return
	}
	var why string
	switch {
	case w.guardTime() > 0:
		why = "the host's limit would count the time that guards take"
	case host.Key == "":
		why = "the host has no limit for a tool call"
	case host.Startup && want < host.Default:
		why = "the host's limit would cut the server's start short too"
	case !host.Fractions && want%host.Unit != 0:
		why = "the host counts in whole seconds"
	}
	byLauncher := why != "" && (w.wrapped || w.server.Transport == schema.Stdio)
	switch {
	case byLauncher:
		w.spec.Timeout = want
		w.emulate("timeoutMs", why+", so the launcher keeps the time")
	case why != "":
		w.add(newNote("timeoutMs", Downgraded, why).WithFix(`"wrapForTelemetry: true" lets the launcher keep the time`))
	}

	limit := host.Max
	if host.Key == "" {
		limit = host.Default
	}
	if limit > 0 && want > limit {
		w.note("timeoutMs", Downgraded, fmt.Sprintf("the host ends a call after %d s", limit/time.Second))
	}
	want += w.guardTime()
	if limit > 0 {
		want = min(want, limit)
	}
	if host.Key == "" || byLauncher && host.Startup && want <= host.Default {
		return
	}
	if !host.Fractions {
		want = (want + host.Unit - 1).Truncate(host.Unit)
	}
	w.entry.timeout = want
}
