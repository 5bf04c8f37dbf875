package sdk

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// opened is the transport of a connection that exists already.
type opened struct{ conn mcp.Connection }

func (t opened) Connect(context.Context) (mcp.Connection, error) { return t.conn, nil }

// direct is one end of a connection that hands messages over as Go values. The
// library's in-memory transport frames them as bytes and parses them again.
type direct struct{ in, out *queue[jsonrpc.Message] }

func directPair() (near, far direct) {
	a, b := newQueue[jsonrpc.Message](), newQueue[jsonrpc.Message]()
	return direct{a, b}, direct{b, a}
}

func (c direct) Read(ctx context.Context) (jsonrpc.Message, error) { return c.in.pop(ctx) }

func (c direct) Write(_ context.Context, message jsonrpc.Message) error {
	open := c.out.push(message)
	if !open {
		return mcp.ErrConnectionClosed
	}
	return nil
}

func (c direct) Close() error {
	c.in.close()
	c.out.close()
	return nil
}

func (direct) SessionID() string { return "" }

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

// queue passes values to one reader. It has no bound, so that two sides that
// write to each other can never both be stuck.
type queue[T any] struct {
	mu      sync.Mutex
	items   []T
	closed  bool
	changed chan struct{}
}

func newQueue[T any]() *queue[T] { return &queue[T]{changed: make(chan struct{}, 1)} }

// push reports false if the queue is closed.
func (q *queue[T]) push(item T) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.closed {
		q.items = append(q.items, item)
		wake(q.changed)
	}
	return !q.closed
}

// pop gives io.EOF once the queue is closed and empty.
func (q *queue[T]) pop(ctx context.Context) (item T, err error) {
	for ctx.Err() == nil {
		q.mu.Lock()
		found, closed := len(q.items) > 0, q.closed
		if found {
			item = q.items[0]
			clear(q.items[:1])
			q.items = q.items[1:]
		}
		q.mu.Unlock()
		switch {
		case found:
			return item, nil
		case closed:
			return item, io.EOF
		}
		select {
		case <-q.changed:
		case <-ctx.Done():
		}
	}
	return item, context.Cause(ctx)
}

func (q *queue[T]) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	wake(q.changed)
}

// wake leaves a signal in a channel with room for one.
func wake(signal chan struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
