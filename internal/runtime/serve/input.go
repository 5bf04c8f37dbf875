package serve

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
	"time"
)

const (
	// stallTime is how long the host's input may go unread before it is read ahead.
	stallTime = 250 * time.Millisecond
	// maxAhead is the most that is kept for a server that does not read.
	maxAhead = 256 << 20
)

var errBacklog = errors.New("the server has stopped reading, and 256 MB of messages are waiting for it")

// hostInput is what the host writes to us. It is read directly, which is fastest.
// But a server that stops reading stops us too, and we would never see the host
// close its end. From then on the input is read ahead into memory.
type hostInput struct {
	from io.Reader
	// ended is closed once the host's last byte has been read, delivered or not.
	ended chan struct{}

	mu sync.Mutex
	// reads counts the calls of Read, which holds mu while it waits for the host.
	reads   int
	isAhead bool
	ahead   bytes.Buffer
	arrived *sync.Cond
	err     error
}

func newHostInput(ctx context.Context, from io.Reader) *hostInput {
	in := &hostInput{from: from, ended: make(chan struct{})}
	in.arrived = sync.NewCond(&in.mu)
	go in.watch(ctx)
	return in
}

func (in *hostInput) Read(p []byte) (int, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.reads++
	if !in.isAhead && in.err == nil {
		n, err := in.from.Read(p)
		in.end(err)
		return n, err
	}
	for in.ahead.Len() == 0 && in.err == nil {
		in.arrived.Wait()
	}
	if in.ahead.Len() == 0 {
		return 0, in.err
	}
	return in.ahead.Read(p)
}

// end notes the error that ends the input, if there is one. The caller holds mu.
func (in *hostInput) end(err error) {
	if err != nil {
		in.err = err
		close(in.ended)
	}
}

// watch waits for a stall. Taking the lock makes it sleep for as long as the host is silent.
func (in *hostInput) watch(ctx context.Context) {
	for seen := -1; ; {
		select {
		case <-time.After(stallTime):
		case <-ctx.Done():
			return
		}
		in.mu.Lock()
		stalled := in.reads == seen && in.err == nil
		seen, in.isAhead = in.reads, stalled
		in.mu.Unlock()
		if stalled {
			in.readAhead()
			return
		}
	}
}

func (in *hostInput) readAhead() {
	chunk := make([]byte, 64<<10)
	for err := error(nil); err == nil; {
		var n int
		n, err = in.from.Read(chunk)
		in.mu.Lock()
		in.ahead.Write(chunk[:n])
		if in.ahead.Len() > maxAhead {
			err = errBacklog
		}
		in.end(err)
		in.mu.Unlock()
		in.arrived.Signal()
	}
}

// outlast returns a context that ends a while after the host's input has. Once lift
// is called, it ends only with ctx.
func (in *hostInput) outlast(ctx context.Context, by time.Duration) (_ context.Context, lift func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	limited, lift := context.WithCancel(ctx)
	go func() {
		select {
		case <-in.ended:
		case <-limited.Done():
			return
		}
		select {
		case <-time.After(by):
			cancel(errors.New("the host has closed its input"))
		case <-limited.Done():
		}
	}()
	return ctx, lift
}

// overflow returns the error for a host that has sent more than can be kept, or nil.
func (in *hostInput) overflow() error {
	select {
	case <-in.ended:
		if errors.Is(in.err, errBacklog) {
			return errBacklog
		}
	default:
	}
	return nil
}
