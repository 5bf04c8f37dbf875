package sdk

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// drainLimit is how long calls may go on after the end of input.
const drainLimit = 2 * time.Second

// ServeStdio serves one client on standard input and output, until the input
// ends or ctx does. Nothing else in the program may write to standard output.
func (s *Server) ServeStdio(ctx context.Context) error {
	if err := s.Err(); err != nil {
		return err
	}
	conn, err := new(mcp.StdioTransport).Connect(ctx)
	if err != nil {
		return err
	}
	return s.mcp.Run(endingCalls(ctx), opened{&draining{Connection: conn, answered: make(chan struct{}, 1)}})
}

// draining holds the end of input back while calls are open, so that requests
// which are piped in get their answers.
type draining struct {
	mcp.Connection
	open     atomic.Int64
	answered chan struct{}
}

func (c *draining) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		c.open.Add(1)
	}
	if errors.Is(err, io.EOF) {
		limit := time.After(drainLimit)
		for c.open.Load() > 0 {
			select {
			case <-c.answered:
			case <-limit:
				return nil, err
			}
		}
	}
	return message, err
}

func (c *draining) Write(ctx context.Context, message jsonrpc.Message) error {
	err := c.Connection.Write(ctx, message)
	if _, ok := message.(*jsonrpc.Response); ok {
		c.open.Add(-1)
		wake(c.answered)
	}
	return err
}
