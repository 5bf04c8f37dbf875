package process

import (
	"context"
	"io"
	"os"
	"sync/atomic"
	"time"
)

const pollInterval = 10 * time.Millisecond

// Stream is one side's output on its way to the other.
type Stream struct {
	from    io.Reader
	reading atomic.Bool
	done    chan struct{}
	err     error
}

// Follow has pass copy from in the background.
func Follow(from io.Reader, pass func(io.Reader) error) *Stream {
	s := &Stream{from: from, done: make(chan struct{})}
	go func() {
		defer close(s.done)
		s.err = pass(s)
	}()
	return s
}

// copyPipe follows a program's pipe to its end. A writer that fails must not block the program.
func copyPipe(to io.Writer, pipe *os.File) *Stream {
	return Follow(pipe, func(from io.Reader) error {
		defer closeAll(pipe)
		_, err := io.Copy(to, from)
		_, _ = io.Copy(io.Discard, from)
		return err
	})
}

// Done is closed when the copying has ended.
func (s *Stream) Done() <-chan struct{} { return s.done }

func (s *Stream) Read(p []byte) (int, error) {
	s.reading.Store(true)
	defer s.reading.Store(false)
	return s.from.Read(p)
}

// Drain waits for the last output of a program that has ended. A daemon that it
// started may hold the pipe open for good, so the wait for more is limited. The
// wait for a slow host is not, unless the host has told us to stop.
func (s *Stream) Drain(ctx context.Context) error {
	if s == nil {
		return nil
	}
	tick := time.NewTicker(pollInterval)
	defer tick.Stop()
	for patience := Grace / 4; patience > 0; {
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
