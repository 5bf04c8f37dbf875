package sdk

import (
	"context"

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
