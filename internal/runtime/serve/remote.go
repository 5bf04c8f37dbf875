package serve

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/internal/runtime/bridge"
	"github.com/mcpform/mcpform/internal/runtime/oauth"
)

// Account returns the OAuth login that [Run] would use for spec.
func Account(ctx context.Context, spec cmdline.Serve, cfg Config) (*oauth.Account, error) {
	r := newResolver(ctx, spec, cfg)
	server, err := r.remote(ctx)
	if err != nil {
		return nil, err
	}
	return r.account(server)
}

// dial connects to the remote server, as newline-delimited JSON-RPC.
func (r *resolver) dial(ctx context.Context) (server, error) {
	server, err := r.remote(ctx)
	if err != nil {
		return nil, err
	}
	if r.spec.OAuth {
		server.Auth, err = r.account(server)
		if err != nil {
			return nil, err
		}
	}
	conn, err := bridge.Open(server)
	return &bridged{ReadWriteCloser: conn, done: make(chan struct{})}, err
}

func (r *resolver) account(server bridge.Config) (*oauth.Account, error) {
	dataDir, err := r.cfg.DataDir()
	if err != nil {
		return nil, err
	}
	return oauth.NewAccount(server, dataDir)
}

// remote resolves the server's address and headers.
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
	return bridge.Config{
		Connector: r.spec.Connector, Transport: r.spec.Transport, URL: address, Header: header, Log: r.stderr,
	}, errors.Join(append(errs, err)...)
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
