package serve

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/internal/runtime/bridge"
	"github.com/mcpform/mcpform/internal/runtime/oauth"
	"github.com/mcpform/mcpform/internal/runtime/process"
)

// Account returns the OAuth login that [Run] would use for spec.
func Account(ctx context.Context, spec cmdline.Serve, cfg Config) (*oauth.Account, error) {
	spec.OAuth = true
	remote, err := newResolver(ctx, spec, cfg).remote(ctx)
	account, _ := remote.Auth.(*oauth.Account) // there is none after an error
	return account, err
}

// dial connects to the remote server, as newline-delimited JSON-RPC.
func (r *resolver) dial(ctx context.Context) (server, error) {
	remote, err := r.remote(ctx)
	if err != nil {
		return nil, err
	}
	conn, err := bridge.Open(remote)
	ended := make(chan struct{})
	return &bridged{conn, ended, sync.OnceFunc(func() { close(ended) })}, err
}

// remote resolves the server's address, headers and login.
func (r *resolver) remote(ctx context.Context) (bridge.Config, error) {
	address, err := r.expand(ctx, r.spec.URL)
	errs := []error{err}
	header := http.Header{}
	for _, h := range r.spec.Headers {
		value, err := r.expand(ctx, h.Value)
		header.Add(h.Name, value)
		errs = append(errs, err)
	}
	token, err := r.bearer(ctx)
	if token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	remote := bridge.Config{
		Connector: r.spec.Connector, Transport: r.spec.Transport, URL: address, Header: header, Log: r.stderr,
	}
	if err := errors.Join(append(errs, err)...); err != nil || !r.spec.OAuth {
		return remote, err
	}
	dataDir, err := r.cfg.DataDir()
	if err == nil {
		remote.Auth, err = oauth.NewAccount(remote, dataDir)
	}
	return remote, err
}

// bearer returns the fixed token, or "" if the connector has none.
func (r *resolver) bearer(ctx context.Context) (string, error) {
	if r.spec.BearerSecret != "" {
		token, err := r.secret(ctx, r.spec.BearerSecret)
		return strings.TrimSpace(token), err
	}
	if r.spec.BearerEnv == "" {
		return "", nil
	}
	// Some hosts forward an unset variable as an empty one.
	if token := strings.TrimSpace(r.env.Get(r.spec.BearerEnv)); token != "" {
		return token, nil
	}
	return "", fmt.Errorf("the environment variable %s, which holds the bearer token, is not set or is empty; "+
		"set it where the host is started", r.spec.BearerEnv)
}

// bridged is a remote server.
type bridged struct {
	*bridge.Conn
	ended <-chan struct{}
	end   func()
}

func (b *bridged) Read(p []byte) (int, error) {
	n, err := b.Conn.Read(p)
	if err != nil {
		b.end()
	}
	return n, err
}

func (b *bridged) Exited() <-chan struct{} { return b.ended }

// Stop lets the bridge deliver the replies still due.
func (b *bridged) Stop(ctx context.Context, delivered <-chan struct{}) {
	process.EndInput(ctx, delivered, b.CloseWrite, b.ended)
	_ = b.Close() // a remote server expires a session that we could not end
}
