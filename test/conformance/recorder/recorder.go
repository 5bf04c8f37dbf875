//go:build conformance

// Package recorder is an MCP server that writes down all that reaches it.
package recorder

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpform/mcpform/test/bridgetest"
)

// Event is a start of the server, an HTTP request or an MCP message.
type Event struct {
	// Method is "start", "http", or an MCP method such as "tools/list".
	Method string

	// For "start".
	PID  int               `json:",omitempty"`
	Args []string          `json:",omitempty"`
	Env  map[string]string `json:",omitempty"`
	Cwd  string            `json:",omitempty"`

	// For "http".
	URI    string      `json:",omitempty"`
	Header http.Header `json:",omitempty"`

	// For "tools/call".
	Tool      string          `json:",omitempty"`
	Arguments json.RawMessage `json:",omitempty"`
}

// Log is the path of a file of events, which several processes may share.
type Log string

// Append adds an event.
func (l Log) Append(e Event) error {
	f, err := os.OpenFile(string(l), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(f).Encode(e), f.Close())
}

// Events returns what has been recorded so far.
func (l Log) Events() ([]Event, error) {
	f, err := os.Open(string(l))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	var events []Event
	for dec := json.NewDecoder(f); ; {
		var e Event
		if err := dec.Decode(&e); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return events, nil // a last event may be half written
		} else if err != nil {
			return nil, err
		}
		events = append(events, e)
	}
}

type echo struct {
	Text string `json:"text,omitempty"`
}

// Tools lists the server's tools. Each returns its "text" argument.
func Tools() []string { return []string{"echo", "read_one", "read_two", "write"} }

// NewServer returns a server that appends each message to log.
func NewServer(log Log) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "recorder", Version: "1"}, nil)
	for _, name := range Tools() {
		mcp.AddTool(server, &mcp.Tool{Name: name, Description: "Returns its text."},
			func(_ context.Context, _ *mcp.CallToolRequest, in echo) (*mcp.CallToolResult, any, error) {
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: in.Text}}}, nil, nil
			})
	}
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			e := Event{Method: method}
			if call, ok := req.GetParams().(*mcp.CallToolParamsRaw); ok {
				e.Tool, e.Arguments = call.Name, call.Arguments
			}
			if err := log.Append(e); err != nil {
				return nil, err
			}
			return next(ctx, method, req)
		}
	})
	return server
}

// NewHandler serves each remote transport under its name: /http, /sse and /ws.
func NewHandler(log Log) http.Handler {
	server := NewServer(log)
	mux := http.NewServeMux()
	for _, transport := range []string{"http", "sse", "ws"} {
		path, handler := "/"+transport, bridgetest.Handler(server, transport, nil)
		recording := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if err := log.Append(Event{Method: "http", URI: r.RequestURI, Header: r.Header}); err != nil {
				http.Error(w, err.Error(), http.StatusInternalServerError)
				return
			}
			handler.ServeHTTP(w, r)
		})
		mux.Handle(path, recording)
		mux.Handle(path+"/", recording)
	}
	return mux
}
