package process

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
)

// interrupt is why a launch ends early: the signal to pass on to the server.
type interrupt struct{ signal syscall.Signal }

func (i interrupt) Error() string { return "stopped: " + i.signal.String() }

// Watch returns a context that ends on a signal or when the host dies.
func Watch(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	signals := make(chan os.Signal, 1)
	for _, sig := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(sig) { // as under nohup
			signal.Notify(signals, sig)
		}
	}
	// A closed standard output must be a failed write, not our sudden death.
	// Ignoring the signal instead would have the server ignore it too.
	pipes := make(chan os.Signal, 1)
	signal.Notify(pipes, syscall.SIGPIPE)

	go watchParent(ctx, os.Getppid(), func() { cancel(interrupt{syscall.SIGTERM}) })
	go func() {
		select {
		case sig := <-signals:
			cancel(interrupt{sig.(syscall.Signal)})
		case <-ctx.Done():
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		signal.Stop(pipes)
		cancel(nil)
	}
}

// stopSignal is the signal that ended ctx, or else SIGTERM.
func stopSignal(ctx context.Context) syscall.Signal {
	if i, ok := errors.AsType[interrupt](context.Cause(ctx)); ok {
		return i.signal
	}
	return syscall.SIGTERM
}

// proc is a living process. Windows has no groups.
type proc struct {
	pid, parent, group int
	name               string
}

// HostID returns the id of the host that has started a hook or a launcher:
// the nearest process above it that is neither a shell nor a wrapper of mcpform.
func HostID() int {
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
