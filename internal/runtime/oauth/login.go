package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/mcpform/mcpform/internal/mask"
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
