// Package sdk serves MCP tools from a Go program's own process, and runs Claude
// queries that call them.
//
// [NewTool] makes a tool of a function, and [NewServer] a server of tools.
// [Query] and [Server.Connect] reach a server inside the process; other hosts
// reach it through [Server.ServeStdio] or [Server.Handler].
package sdk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Server is a fixed set of tools. It is safe for concurrent use, by any number
// of sessions and queries.
type Server struct {
	name, version, instructions string
	tools                       []*Tool

	mcp *mcp.Server
	err error
}

// A ServerOption configures [NewServer].
type ServerOption func(*Server)

// WithVersion sets the version that clients see. The default is "1.0.0".
func WithVersion(version string) ServerOption {
	return func(s *Server) { s.version = version }
}

// WithInstructions tells the model how to use the server as a whole.
func WithInstructions(text string) ServerOption {
	return func(s *Server) { s.instructions = text }
}

// WithTools adds tools. It may be given more than once.
func WithTools(tools ...*Tool) ServerOption {
	return func(s *Server) { s.tools = append(s.tools, tools...) }
}

// NewServer returns a server. If it is faulty, as without a name, then
// [Server.Err] and every use of it say why.
func NewServer(name string, options ...ServerOption) *Server {
	s := &Server{name: name}
	for _, option := range options {
		option(s)
	}
	s.version = cmp.Or(s.version, "1.0.0")
	if s.err = s.check(); s.err != nil {
		return s
	}
	s.mcp = mcp.NewServer(&mcp.Implementation{Name: s.name, Version: s.version}, &mcp.ServerOptions{
		Instructions: s.instructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	for _, t := range s.tools {
		s.mcp.AddTool(&t.spec, t.call)
	}
	return s
}

func (s *Server) check() error {
	if strings.TrimSpace(s.name) == "" {
		return errors.New("a server needs a name")
	}
	if slices.Contains(s.tools, nil) {
		return fmt.Errorf("server %q: a tool is nil", s.name)
	}
	var errs []error
	seen := map[string]bool{}
	for _, t := range s.tools {
		err := t.err
		switch {
		case t.run == nil:
			err = errors.New("a tool must come from sdk.NewTool")
		case seen[t.spec.Name]:
			err = errors.New("two tools have this name; rename one")
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("server %q: tool %q: %w", s.name, t.spec.Name, err))
		}
		seen[t.spec.Name] = true
	}
	return errors.Join(errs...)
}

// Name returns the name that clients see.
func (s *Server) Name() string { return s.name }

// Version returns the version that clients see.
func (s *Server) Version() string { return s.version }

// Err reports every fault in the definition of the server and its tools.
func (s *Server) Err() error {
	if s == nil || s.mcp == nil && s.err == nil {
		return errors.New("a server must come from sdk.NewServer")
	}
	return s.err
}

// Connect opens a session inside this process. Handlers see the values of ctx,
// and the session lasts until it is closed.
func (s *Server) Connect(ctx context.Context) (*mcp.ClientSession, error) {
	if err := s.Err(); err != nil {
		return nil, err
	}
	near, far := directPair()
	served, err := s.mcp.Connect(ctx, opened{far}, nil)
	if err != nil {
		return nil, err
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "mcpform-sdk", Version: "1"}, nil)
	// Later versions repeat the handshake's data in each request, which doubles a call's cost.
	session, err := client.Connect(ctx, opened{near}, &mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
	if err != nil {
		return nil, errors.Join(err, near.Close(), served.Close())
	}
	return session, nil
}

// Handler serves the tools over streamable HTTP, without sessions. It turns away
// other sites' web pages but authenticates nobody: listen on loopback, or wrap it.
func (s *Server) Handler() http.Handler {
	if err := s.Err(); err != nil {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		})
	}
	server := func(*http.Request) *mcp.Server { return s.mcp }
	streamable := mcp.NewStreamableHTTPHandler(server, &mcp.StreamableHTTPOptions{Stateless: true})
	return http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		streamable.ServeHTTP(w, r.WithContext(endingCalls(r.Context())))
	}))
}

type lifetimeKey struct{}

// endingCalls marks ctx so that its end cancels the calls that are served under
// it. The MCP library hands a session's values to a handler, but not its end.
func endingCalls(ctx context.Context) context.Context {
	return context.WithValue(ctx, lifetimeKey{}, ctx)
}

// callContext is the context of one call, which also ends as [endingCalls] asks.
func callContext(ctx context.Context) (_ context.Context, release func()) {
	lifetime, ok := ctx.Value(lifetimeKey{}).(context.Context)
	if !ok {
		return ctx, func() {}
	}
	// A session that the handler opens in turn has a life of its own.
	ctx, cancel := context.WithCancel(context.WithValue(ctx, lifetimeKey{}, nil))
	stop := context.AfterFunc(lifetime, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}
