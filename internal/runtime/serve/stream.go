package serve

import (
	"context"
	"io"
	"sync/atomic"
	"time"
)

const pollInterval = 10 * time.Millisecond

// stream is one side's output on its way to the other.
type stream struct {
	from    io.Reader
	reading atomic.Bool
	done    chan struct{}
	err     error
}

// follow has pass copy from in the background.
func follow(from io.Reader, pass func(io.Reader) error) *stream {
	s := &stream{from: from, done: make(chan struct{})}
	go func() {
		defer close(s.done)
		s.err = pass(s)
	}()
	return s
}

func (s *stream) Read(p []byte) (int, error) {
	s.reading.Store(true)
	defer s.reading.Store(false)
	return s.from.Read(p)
}

// drain waits for the last output of a server that has ended. A daemon that it
// started may hold the pipe open for good, so the wait for more is limited. The
// wait for a slow host is not, unless the host has told us to stop.
func (s *stream) drain(ctx context.Context) error {
	tick := time.NewTicker(pollInterval)
	defer tick.Stop()
	for patience := grace / 4; patience > 0; {
		select {
		case <-s.done:
			return s.err
		case <-tick.C:
			if s.reading.Load() || ctx.Err() != nil {
				patience -= pollInterval
			}
		}
	}
	return nil
}
