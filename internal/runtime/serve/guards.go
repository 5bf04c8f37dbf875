package serve

import (
	"bytes"
	"context"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/mcpform/mcpform/hosts"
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
	return hook.NewGuards(&r.spec, cwd, hook.Config{
		Exec:     r.runGuard,
		Receipts: hook.Receipts{DataDir: r.cfg.DataDir, Host: sync.OnceValue(HostProcess)},
	})
}

// runGuard runs a guard's command with the launcher's own environment, which has
// none of the secrets. It only reads r, since guards run side by side.
func (r *resolver) runGuard(ctx context.Context, guard *cmdline.Hook, _ string, event []byte) ([]byte, error) {
	cfg := r.cfg
	cfg.Stdin, cfg.Environ, cfg.loginEnviron = bytes.NewReader(event), r.env, r.loginEnviron
	// A hook would have had all of the host's variables. The login shell's are the nearest to those.
	if host, known := hosts.Find(r.spec.Host); known && host.Dialect.Environment.Passed != nil {
		cfg.Environ = slices.Concat(r.loginEnviron(), r.env)
	}
	return Output(ctx, cmdline.Serve{Connector: guard.Connector, Command: guard.Command, Cwd: guard.Dir}, cfg)
}

// HostProcess returns the id of the host that has started a hook or a launcher:
// the nearest process above it that is neither a shell nor a wrapper of mcpform.
func HostProcess() int {
	between := []string{"sh", "bash", "dash", "zsh", "fish", "ksh", "ash", "cmd", "powershell", "pwsh", "mcpform"}
	byID := map[int]proc{}
	for _, p := range processes() {
		byID[p.pid] = p
	}
	pid := os.Getppid()
	for slices.Contains(between, strings.TrimSuffix(strings.ToLower(byID[pid].name), ".exe")) {
		parent := byID[pid].parent
		delete(byID, pid) // Windows reuses ids, so parents can form a circle
		pid = parent
	}
	return pid
}
