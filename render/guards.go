package render

import (
	"time"

	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/schema"
)

// guards gives the launcher every guard on the connector's own tools. No host's
// hook is sure to run: it may be untrusted, switched off or out of reach, and
// another host may start the server from this file.
func (w *entryWriter) guards(hooks []schema.Hook) {
	for _, h := range hooks {
		if !h.GuardsServer() {
			continue
		}
		g := cmdline.Guard{Action: cmdline.Action(h.Decision), Matcher: h.Matcher, Reason: h.Reason, Timeout: h.Timeout}
		if len(h.Command) > 0 {
			g.Action, g.Command = cmdline.Run, w.anchorCommand(h.Command)
			w.spec.GuardDir = w.anchorPath(manifestDir)
		}
		w.spec.Guards = append(w.spec.Guards, g)
		w.add(hookNote(h.Event, Emulated, "the launcher enforces the guard, whether or not the host runs hooks"))
	}
}

// guardTime is how long a call may wait in the launcher for commands and for the user.
func (w *entryWriter) guardTime() time.Duration {
	const forUser = 10 * time.Minute
	var total time.Duration
	for _, g := range w.spec.Guards {
		if g.Action != cmdline.Deny {
			total = max(total, forUser) + g.Timeout
		}
	}
	return total
}
