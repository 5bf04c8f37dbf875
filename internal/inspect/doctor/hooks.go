package doctor

import (
	"context"
	"fmt"
	"slices"
)

// checkHookPrograms looks for what the hooks run. A guard that cannot run blocks every call.
func (x *exam) checkHookPrograms(ctx context.Context, s *subject) {
	if s.hookLauncher == nil {
		return
	}
	if err := x.locate(ctx, s.hookLauncher, x.Dir, x.Environ, false); err != nil && s.applied {
		x.report(s, Error, "launcher", "the hooks' launcher: "+err.Error(),
			runApply+", or put mcpform on the PATH that the host starts with")
	}
	for _, h := range s.hooks {
		if len(h.Command) == 0 {
			continue
		}
		err := x.locate(ctx, h.Command[0], x.manifest.Dir, x.Environ, true)
		fix := "install it, make it executable, or correct the hook's command"
		if i := slices.IndexFunc(h.Command, x.unset); i >= 0 {
			err = fmt.Errorf("a variable in %q is not set", h.Command[i])
			fix = "set it where the host is started, or give it a default"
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
