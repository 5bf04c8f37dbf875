package serve

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
)

// interrupt is why a launch ends early: the signal to pass on to the server.
type interrupt struct{ signal syscall.Signal }

func (i interrupt) Error() string { return "stopped: " + i.signal.String() }

// watchHost returns a context that ends on a signal or when the host dies.
func watchHost(ctx context.Context) (context.Context, func()) {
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

	orphaned := parentGone(ctx)
	go func() {
		select {
		case sig := <-signals:
			if s, ok := sig.(syscall.Signal); ok {
				cancel(interrupt{s})
			}
		case <-orphaned:
			cancel(interrupt{syscall.SIGTERM})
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
