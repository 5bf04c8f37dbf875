package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
)

// userTimeout is how long the user has to finish in the browser.
const userTimeout = 10 * time.Minute

// callback is where the browser comes back to.
type callback struct {
	net.Listener
	address string
}

// listen opens the given redirect URL, or with none, a free loopback port.
func listen(address string) (*callback, error) {
	u, err := url.Parse(cmp.Or(address, "http://127.0.0.1:0"))
	if err != nil || u.Scheme != "http" || u.Port() == "" ||
		u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback() {
		return nil, fmt.Errorf("the redirect URL %q is not a port on this machine, "+
			"such as http://127.0.0.1:8976/callback", address)
	}
	listener, err := net.Listen("tcp", u.Host)
	if err != nil {
		return nil, fmt.Errorf("cannot wait for the browser: %w", err)
	}
	return &callback{listener, cmp.Or(address, "http://"+listener.Addr().String()+"/callback")}, nil
}

// await sends the user to page, and returns what the browser brings back.
func (c *callback) await(ctx context.Context, page *url.URL, visit func(string)) (*auth.AuthorizationResult, error) {
	state := page.Query().Get("state")
	answers := make(chan url.Values, 1)
	handle := func(w http.ResponseWriter, r *http.Request) {
		// An old tab or a request for an icon must not end the wait.
		if r.URL.Query().Get("state") != state {
			http.Error(w, "This is not the login that mcpform is waiting for.", http.StatusBadRequest)
			return
		}
		const text = "You can close this tab. mcpform shows the result in the terminal.\n"
		w.Header().Set("Content-Length", fmt.Sprint(len(text)))
		fmt.Fprint(w, text)
		_ = http.NewResponseController(w).Flush() // the login does not depend on the page
		select {
		case answers <- r.URL.Query():
		default:
		}
	}
	server := &http.Server{ReadHeaderTimeout: requestTimeout, Handler: http.HandlerFunc(handle)}
	defer server.Close()
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(c) }()

	visit(page.String())
	select {
	case q := <-answers:
		if q.Has("error") || q.Get("code") == "" {
			return nil, fmt.Errorf("the authorization server refused: %s %s", q.Get("error"), q.Get("error_description"))
		}
		return &auth.AuthorizationResult{Code: q.Get("code"), State: state, Iss: q.Get("iss")}, nil
	case err := <-stopped:
		return nil, err
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(userTimeout):
		return nil, errors.New("the browser did not come back in time; run the command again")
	}
}
