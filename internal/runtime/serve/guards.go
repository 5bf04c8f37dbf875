package serve

import (
	"bytes"
	"context"
	"os"
	"runtime"

	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/internal/runtime/hook"
	"github.com/mcpform/mcpform/internal/runtime/relay"
)

// guards returns what judges the connector's calls, or nil if nothing does.
func (r *resolver) guards() relay.Guard {
	if len(r.spec.Guards) == 0 {
		return nil
	}
	cwd, _ := os.Getwd() // a command can do without it
	host := []int{os.Getppid()}
	return hook.NewGuards(&r.spec, cwd, hook.Config{
		Exec:     r.runGuard,
		Receipts: hook.Receipts{DataDir: r.cfg.DataDir, Hosts: func() []int { return host }},
	})
}

// runGuard runs a guard's command with the launcher's own environment, which has
// none of the secrets. It only reads r, since guards run side by side.
func (r *resolver) runGuard(ctx context.Context, guard *cmdline.Hook, _ string, event []byte) ([]byte, error) {
	cfg := r.cfg
	cfg.Stdin, cfg.Environ, cfg.loginEnviron = bytes.NewReader(event), r.env, r.loginEnviron
	return Output(ctx, cmdline.Serve{Connector: guard.Connector, Command: guard.Command, Cwd: guard.Dir}, cfg)
}

// HookCallers returns the processes above a hook, one of which is its host. The
// host starts a shell, which may start the hook in a subshell or through another.
func HookCallers() []int {
	depth := 3
	if runtime.GOOS == "windows" {
		depth++ // Git Bash starts through a second program
	}
	parents := map[int]int{}
	for _, p := range processes() {
		parents[p.pid] = p.parent
	}
	var callers []int
	for pid := os.Getppid(); pid > 0 && len(callers) < depth; pid = parents[pid] {
		callers = append(callers, pid)
	}
	return callers
}
