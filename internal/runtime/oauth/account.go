// Package oauth logs in to a remote MCP server, keeps the tokens in the keystore
// and refreshes them for the bridge.
package oauth

import (
	"context"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/mcpform/mcpform/internal/runtime/bridge"
)

const requestTimeout = 20 * time.Second

// Account is one connector's login at one URL. It is a [bridge.Authorizer].
type Account struct {
	server bridge.Config
	url    *url.URL
	client *http.Client

	logins Logins
	// name holds a digest of the URL, so that a changed URL finds no token.
	name string

	mu     sync.Mutex
	cached *record
	// stamp is what [Logins.stamp] gave before cached was read.
	stamp string
}

// NewAccount returns the account for a server, and does no I/O.
func NewAccount(server bridge.Config, dataDir string) (*Account, error) {
	u, err := bridge.ParseURL(server.URL)
	if err != nil {
		return nil, err
	}
	logins := NewLogins(server.Connector, dataDir)
	return &Account{
		server: server, url: u,
		client: &http.Client{Transport: server.RoundTripper(), Timeout: requestTimeout, CheckRedirect: checkRedirect},
		logins: logins, name: logins.indexName() + ":" + digest(u.String()),
	}, nil
}

// checkRedirect lets public metadata move, but not a request with a credential.
func checkRedirect(req *http.Request, via []*http.Request) error {
	if via[0].Method == http.MethodGet && req.URL.Scheme == "https" && len(via) < 5 {
		return nil
	}
	return bridge.CheckRedirect(req, via)
}

// Logout forgets the tokens and the client. It reports whether there were any,
// and how many logins the connector's id still has for other URLs.
func (a *Account) Logout(ctx context.Context) (had bool, others int, err error) {
	removed, others, err := a.logins.remove(ctx, func(name string) bool { return name == a.name })
	return removed > 0, others, err
}

// load returns an empty record if there is none.
func (a *Account) load(ctx context.Context) (*record, error) {
	r := &record{}
	return r, a.logins.get(ctx, a.name, r)
}
