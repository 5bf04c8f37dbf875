package serve

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/mcpform/mcpform/internal/runtime/process"
)

// bridged is a remote server.
type bridged struct {
	io.ReadWriteCloser
	once sync.Once
	done chan struct{}
}

func (b *bridged) Read(p []byte) (int, error) {
	n, err := b.ReadWriteCloser.Read(p)
	if err != nil {
		b.once.Do(func() { close(b.done) })
	}
	return n, err
}

func (b *bridged) Exited() <-chan struct{} { return b.done }

// Stop lets a bridge that can be half closed deliver the replies still due.
func (b *bridged) Stop(ctx context.Context, delivered <-chan struct{}) {
	if half, ok := b.ReadWriteCloser.(interface{ CloseWrite() error }); ok {
		go func() {
			<-delivered
			_ = half.CloseWrite() // the time limit below ends the wait instead
		}()
		select {
		case <-b.done:
		case <-ctx.Done():
		case <-time.After(process.Grace):
		}
	}
	_ = b.Close() // a remote server expires a session that we could not end
}
