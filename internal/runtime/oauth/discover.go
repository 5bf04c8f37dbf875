package oauth

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpform/mcpform/internal/runtime/bridge"
	"github.com/mcpform/mcpform/internal/runtime/handshake"
)

// anonymous has no token, and keeps the headers of the first refusal.
type anonymous struct{ refusal atomic.Pointer[http.Header] }

func (*anonymous) Token(context.Context) (string, error) { return "", nil }

func (a *anonymous) Refused(_ context.Context, _ string, resp *http.Response) (bool, error) {
	a.refusal.CompareAndSwap(nil, &resp.Header)
	return false, nil
}

// askWithoutToken gets the 401 that says where to log in. For a server that lists
// its tools to anyone it makes up a bare one, which leads to the well-known places.
func (a *Account) askWithoutToken(ctx context.Context) (*http.Response, error) {
	server, visitor := a.server, &anonymous{}
	server.Auth = visitor
	conn, err := bridge.Open(server)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	met, err := handshake.ListTools(ctx, &mcp.IOTransport{Reader: conn, Writer: conn}, "mcpform", "")
	resp := &http.Response{StatusCode: http.StatusUnauthorized, Body: http.NoBody}
	if header := visitor.refusal.Load(); header != nil {
		resp.Header = *header
	} else if met.Protocol == "" {
		return nil, err
	}
	return resp, nil
}

// resource returns the address that tokens are for. The SDK accepts only the
// very URL it is given, but many servers name their origin, or differ from the
// user's spelling by a query or a final slash.
func (a *Account) resource(ctx context.Context, refusal *http.Response) (*url.URL, error) {
	own := &url.URL{Scheme: a.url.Scheme, Host: a.url.Host, Path: a.url.Path, RawPath: a.url.RawPath}
	name := a.advertised(ctx, challenge(refusal)["resource_metadata"])
	if name == "" {
		return own, nil
	}
	named, err := url.Parse(name)
	if err != nil || bridge.Origin(named) != bridge.Origin(own) ||
		!strings.HasPrefix(own.Path+"/", strings.TrimSuffix(named.Path, "/")+"/") {
		return nil, fmt.Errorf("the server asks for a token for %q, which is not its own address; "+
			"if that is the server you mean, make it the url", name)
	}
	return named, nil
}

// advertised returns the resource that a metadata document names, or "" to
// leave the SDK to find a document or say why it cannot.
func (a *Account) advertised(ctx context.Context, metadata string) string {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, metadata, nil)
	if err != nil || req.URL.Scheme != "https" && bridge.Origin(req.URL) != bridge.Origin(a.url) {
		return ""
	}
	resp, err := a.client.Do(req)
	if err != nil {
		return ""
	}
	defer resp.Body.Close()
	var document struct{ Resource string }
	err = json.NewDecoder(io.LimitReader(resp.Body, 1<<20)).Decode(&document)
	if err != nil || resp.StatusCode != http.StatusOK {
		return ""
	}
	return document.Resource
}
