package doctor

import (
	"context"
	"fmt"
	"slices"

	"github.com/mcpform/mcpform/render"
	"github.com/mcpform/mcpform/schema"
	"github.com/mcpform/mcpform/schema/ref"
)

// hooksOf returns the hooks that a subject's host can have.
func (x *exam) hooksOf(s *subject) []schema.Hook {
	if s.host.Hooks == nil {
		return nil
	}
	return x.connectors[s.connector].Hooks
}

// checkHookPrograms looks for what the hooks run. A guard that cannot run blocks every call.
func (x *exam) checkHookPrograms(ctx context.Context, s *subject) {
	if s.hookLauncher == nil {
		return
	}
	if err := x.locate(ctx, s.hookLauncher, x.Dir, x.Environ, false); err != nil && s.applied {
		x.report(s, Error, "launcher", "the hooks' launcher: "+err.Error(), runApply+", or put mcpform on the PATH that the host starts with")
	}
	for _, h := range x.hooksOf(s) {
		if len(h.Command) == 0 {
			continue
		}
		err, fix := x.locate(ctx, h.Command[0], x.manifest.Dir, x.Environ, true), "install it, make it executable, or correct the hook's command"
		if i := slices.IndexFunc(h.Command, x.unset); i >= 0 {
			err, fix = fmt.Errorf("a variable in %q is not set", h.Command[i]), "set it where the host is started, or give it a default"
		}
		if err != nil {
			level, outcome := Warning, "fails"
			if h.Guards() {
				level, outcome = Error, "blocks every call that it matches"
			}
			x.report(s, level, "command", fmt.Sprintf("a %s hook %s: %v", h.Event, outcome, err), fix)
		}
	}
}

// hookLaunchers returns the mcpform that the hooks in the lists call, by connector.
func (x *exam) hookLaunchers(lists []*render.Result) map[string]ref.Text {
	programs := map[string]ref.Text{}
	for _, list := range lists {
		for _, item := range list.Items {
			switch {
			case item.Stable:
				programs[item.Connector] = ref.Plain(x.engine.LauncherPath())
			case len(x.manifest.Launcher) > 0:
				programs[item.Connector] = x.manifest.Launcher
			default:
				programs[item.Connector] = ref.Plain("mcpform")
			}
		}
	}
	return programs
}
