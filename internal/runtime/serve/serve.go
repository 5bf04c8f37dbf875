// Package serve runs "mcpform serve": it resolves a command line's references,
// starts the server, relays for it, and leaves no process behind.
package serve

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"time"

	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/internal/environ"
	"github.com/mcpform/mcpform/internal/runtime/relay"
	"github.com/mcpform/mcpform/internal/runtime/secrets"
	"github.com/mcpform/mcpform/internal/runtime/telemetry"
)

// grace is how long a server has to end after its input closes, and again after a signal.
const grace = 2 * time.Second

// lastOutputTime is how long a host that has closed its input has to read the server's last output.
const lastOutputTime = 5 * time.Second

// Config is the launcher's surroundings.
type Config struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Environ        []string
	// DataDir returns $MCPFORM_HOME, and Root the manifest's folder. Each is
	// called only when needed, so that a launch without them works.
	DataDir, Root func() (string, error)

	// loginEnviron is set for a guard's command, which shares the launcher's answer.
	loginEnviron func() environ.List
}

// Run runs the connector until the server or the host ends, and returns the
// server's exit code. An error means that the server did not run, or that a
// remote one failed.
func Run(ctx context.Context, spec cmdline.Serve, cfg Config) (code int, err error) {
	ctx, release := watchHost(ctx)
	defer release()
	host := newHostInput(ctx, cfg.Stdin)
	ctx, started := limitStart(ctx, host)
	r := newResolver(ctx, spec, cfg)
	defer func() {
		r.flushLog()
		if err != nil {
			err = errors.New(r.stderr.Mask(err.Error()))
		}
	}()

	var srv server
	if spec.Transport != "" {
		srv, err = startRemote(ctx, r)
	} else {
		srv, err = startProcess(ctx, r)
	}
	started()
	if err != nil {
		return 0, err
	}

	opts := relay.Options{Filter: spec.Filter, Timeout: spec.Timeout, Guard: r.guards(), Log: r.stderr}
	flush := func(time.Duration) {}
	if recorder := r.recorder(); recorder != nil {
		opts.Observer, flush = recorder, recorder.Flush
	}
	link := relay.New(cfg.Stdout, srv, opts)
	output := follow(srv, link.FromServer)
	input := follow(host, link.FromHost)
	delivered := make(chan struct{})
	close(delivered)
	select {
	case <-host.ended:
		delivered = input.done // the server still gets what the host has sent, if it takes it in time
	case <-input.done:
	case <-output.done:
	case <-srv.exited():
	case <-ctx.Done():
	}
	go flush(grace / 2) // now, since a host may kill us before the server has ended
	srv.stop(ctx, delivered)
	outputErr := output.drain(afterHost(ctx, host))
	link.Close()
	flush(grace / 2)
	if err := host.overflow(); err != nil {
		return 0, err
	}
	return srv.result(outputErr)
}

// limitStart returns a context that ends if the host has closed its input and
// the server is still not started a while later, as when a secret's command hangs.
func limitStart(ctx context.Context, host *hostInput) (_ context.Context, started func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	starting, started := context.WithCancel(ctx)
	go func() {
		select {
		case <-host.ended:
		case <-starting.Done():
			return
		}
		select {
		case <-time.After(grace):
			cancel(errors.New("the host has closed its input"))
		case <-starting.Done():
		}
	}()
	return ctx, started
}

// afterHost returns a context that ends a while after the host's input has. A host
// that has closed that, and does not read either, must not keep us for ever.
func afterHost(ctx context.Context, host *hostInput) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		select {
		case <-host.ended:
			time.AfterFunc(lastOutputTime, cancel)
		case <-ctx.Done():
			cancel()
		}
	}()
	return ctx
}

// flushLog writes what the masker holds back, unless the host has stopped reading.
func (r *resolver) flushLog() {
	flushed := make(chan error, 1)
	go func() { flushed <- r.stderr.Flush() }()
	select {
	case <-flushed: // there is nowhere to report a broken standard error
	case <-time.After(grace / 4):
	}
}

// recorder returns nil if nothing is to be recorded, or nothing can be.
func (r *resolver) recorder() *telemetry.Recorder {
	if r.spec.NoTelemetry || telemetry.Off(r.env.Get("MCPFORM_TELEMETRY")) {
		return nil
	}
	dir, err := r.cfg.DataDir()
	if err != nil {
		return nil
	}
	source := telemetry.Source{Connector: r.spec.Connector, Host: r.spec.Host, Scope: r.spec.Scope}
	return telemetry.NewRecorder(dir, source, slices.Concat(r.spec.Filter.Exclude, r.spec.Denied()))
}

// server is a local process or a bridge to a remote one.
type server interface {
	io.ReadWriter
	// exited is closed if the server ends by itself.
	exited() <-chan struct{}
	// stop ends the server's input once that is delivered, and by stages the server, delivered or not.
	stop(ctx context.Context, delivered <-chan struct{})
	// result is the outcome of a stopped server whose output ended with outputErr.
	result(outputErr error) (int, error)
}

// store opens the keystore.
func (r *resolver) store() (secrets.Store, error) {
	dir, err := r.cfg.DataDir()
	return secrets.NewStore(dir), err
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close() // pipes hold nothing that a close could lose
	}
}
