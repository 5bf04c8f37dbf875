package oauth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/mcpform/mcpform/internal/mask"
	"github.com/mcpform/mcpform/internal/runtime/bridge"
	"github.com/mcpform/mcpform/internal/runtime/handshake"
	"github.com/mcpform/mcpform/internal/term"
)

// Options are the choices for a login. What is left empty is as at the last one.
type Options struct {
	// ClientID names a client that is already registered, or is the https URL of
	// a client ID metadata document. Without it, a client is registered.
	ClientID     string
	ClientSecret string
	// RedirectURL is the loopback address registered for that client.
	RedirectURL string
	// Scopes replaces the scopes that the server suggests.
	Scopes []string
	// Visit sends the user to the authorization page. It must not block.
	Visit func(address string)
}

// Login has the user authorize mcpform in a browser, and stores the result.
func (a *Account) Login(ctx context.Context, opts Options) error {
	err := a.login(ctx, opts)
	if err == nil {
		return nil
	}
	// The SDK quotes servers' answers, and this goes to a terminal.
	return errors.New(term.SafeLines(a.server.Log.Mask(err.Error())))
}

func (a *Account) login(ctx context.Context, opts Options) error {
	last, err := a.load(ctx) // first, so that a missing keystore wastes no trip to the browser
	if err != nil {
		return err
	}
	client := *a.client
	if opts.ClientID == "" && last.Preregistered {
		opts.ClientID, opts.ClientSecret = last.ClientID, last.ClientSecret
		client.Transport = pinnedEndpoint{client.Transport, last.TokenURL}
	}
	a.server.Log.Hide(opts.ClientSecret, mask.Stars)
	if len(opts.Scopes) == 0 {
		opts.Scopes = last.Scopes
	}
	next := &record{Version: formatVersion, Preregistered: opts.ClientID != ""}
	next.RedirectURL = cmp.Or(opts.RedirectURL, last.RedirectURL)

	callback, err := listen(next.RedirectURL)
	if err != nil {
		return err
	}
	defer callback.Close()
	refusal, err := a.askWithoutToken(ctx) //nolint:bodyclose // it has no body
	if err != nil {
		return err
	}
	resource, err := a.resource(ctx, refusal)
	if err != nil {
		return err
	}
	fetch := func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
		page, err := url.Parse(args.URL)
		if err != nil || page.Scheme != "https" && page.Scheme != "http" {
			return nil, errors.New("the authorization server's login page is not a web address")
		}
		next.Resource = page.Query().Get("resource")
		return callback.await(ctx, page, opts.Visit)
	}
	config := opts.config(callback.address)
	config.Client, config.AuthorizationCodeFetcher = &client, fetch
	config.NewTokenSource = func(_ context.Context, c *oauth2.Config, t *oauth2.Token) (oauth2.TokenSource, error) {
		next.ClientID, next.ClientSecret, next.Scopes = c.ClientID, c.ClientSecret, c.Scopes
		next.TokenURL, next.AuthStyle = c.Endpoint.TokenURL, c.Endpoint.AuthStyle
		if granted, ok := t.Extra("scope").(string); ok && len(next.Scopes) == 0 {
			next.Scopes = strings.Fields(granted) // for a step-up to add to
		}
		next.setToken(t)
		return oauth2.StaticTokenSource(t), nil
	}
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return err
	}
	if err := handler.Authorize(ctx, &http.Request{URL: resource}, refusal); err != nil {
		if opts.ClientID == "" && next.Resource == "" && strings.Contains(err.Error(), "regist") {
			return fmt.Errorf("%w\nIf the server needs a client registered by hand, pass --client-id and --redirect-url", err)
		}
		return err
	}
	return a.logins.add(ctx, a.name, next)
}

func (o Options) config(redirect string) *auth.AuthorizationCodeHandlerConfig {
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: redirect, RequestRefreshToken: true, AcceptUnadvertisedIss: true,
	}
	if len(o.Scopes) > 0 {
		config.ScopeFilter = func([]string) []string { return o.Scopes }
	}
	if o.ClientID == "" {
		metadata := &oauthex.ClientRegistrationMetadata{
			ClientName:              "mcpform",
			RedirectURIs:            []string{redirect},
			GrantTypes:              []string{"authorization_code", "refresh_token"},
			ResponseTypes:           []string{"code"},
			TokenEndpointAuthMethod: "none",
		}
		config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: metadata}
		return config
	}
	config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: o.ClientID}
	if o.ClientSecret != "" {
		config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: o.ClientSecret}
	} else if strings.HasPrefix(o.ClientID, "https://") {
		config.ClientIDMetadataDocumentConfig = &auth.ClientIDMetadataDocumentConfig{URL: o.ClientID}
	}
	return config
}

// pinnedEndpoint keeps a stored client's secret for the token endpoint it was given for.
type pinnedEndpoint struct {
	http.RoundTripper
	tokenURL string
}

func (p pinnedEndpoint) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Method == http.MethodPost && req.Response == nil && req.URL.String() != p.tokenURL {
		defer req.Body.Close()
		return nil, errors.New("the server now names another authorization server than the stored client's; " +
			"pass --client-id, or log out first")
	}
	return p.RoundTripper.RoundTrip(req)
}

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
