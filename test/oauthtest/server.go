// Package oauthtest is an MCP server with its own authorization server, for
// tests. It approves every login, and is strict about the rest.
package oauthtest

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"

	"github.com/mcpform/mcpform/test/bridgetest"
)

// Server offers the tool "hello" at /http, /sse and /ws.
type Server struct {
	*httptest.Server

	mu    sync.Mutex
	state State
}

// State is how the server behaves and what it has seen.
type State struct {
	Scope     string // what the MCP server demands; "read" at first
	Resource  string // what its metadata names; its origin at first
	TokenPath string // where the token endpoint is; "/token" at first
	// ClientSecret, if set, turns registration off and is demanded of "given-client".
	ClientSecret string
	Lifetime     int    // of an access token, in seconds; 3600 at first
	Failure      int    // the token endpoint's status, if not zero
	Deny         bool   // the user declines
	Access       string // the one valid token of each kind
	Refresh      string

	Asked     url.Values // the last authorization request
	Refreshes int
	Replays   int      // of a spent refresh token, which revokes the login
	Bearers   []string // every token that the MCP server was shown
}

// NewServer starts a server on loopback.
func NewServer() *Server {
	s := &Server{state: State{Scope: "read", TokenPath: "/token", Lifetime: 3600}}
	tools := mcp.NewServer(&mcp.Implementation{Name: "guarded"}, nil)
	mcp.AddTool(tools, &mcp.Tool{Name: "hello"}, func(context.Context, *mcp.CallToolRequest, any) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "welcome"}}}, nil, nil
	})
	mux := http.NewServeMux()
	for _, transport := range []string{"http", "sse", "ws"} {
		mux.Handle("/"+transport, s.guard(bridgetest.Handler(tools, transport, nil)))
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { s.With(func(*State) { s.authorization(w, r) }) })
	s.Server = httptest.NewServer(mux)
	return s
}

// With lets f read or change the state.
func (s *Server) With(f func(*State)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f(&s.state)
}

func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status := 0
		s.With(func(st *State) {
			token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
			challenge := fmt.Sprintf(`Bearer scope=%q, resource_metadata="%s/resource"`, st.Scope, s.URL)
			if token != "" {
				st.Bearers = append(st.Bearers, token)
			}
			if token == "" || token != st.Access {
				status = http.StatusUnauthorized
			} else if !slices.Contains(strings.Fields(st.Asked.Get("scope")), st.Scope) {
				status, challenge = http.StatusForbidden, challenge+`, error="insufficient_scope"`
			}
			w.Header().Set("WWW-Authenticate", challenge)
		})
		if status != 0 {
			w.WriteHeader(status)
			return
		}
		next.ServeHTTP(w, r)
	})
}

type object = map[string]any

func (s *Server) authorization(w http.ResponseWriter, r *http.Request) {
	st := &s.state
	switch r.URL.Path {
	case "/resource":
		send(w, http.StatusOK, object{"resource": cmp.Or(st.Resource, s.URL), "authorization_servers": []string{s.URL}})
	case "/.well-known/oauth-authorization-server":
		metadata := object{
			"issuer": s.URL, "authorization_endpoint": s.URL + "/authorize", "token_endpoint": s.URL + st.TokenPath,
			"code_challenge_methods_supported": []string{"S256"}, "token_endpoint_auth_methods_supported": []string{"none", "client_secret_post"},
		}
		if st.ClientSecret == "" {
			metadata["registration_endpoint"] = s.URL + "/register"
		}
		send(w, http.StatusOK, metadata)
	case "/register":
		send(w, http.StatusCreated, object{"client_id": "new-client", "token_endpoint_auth_method": "none"})
	case "/authorize":
		st.Asked = r.URL.Query()
		back := url.Values{"state": {st.Asked.Get("state")}, "code": {"the-code"}}
		if st.Deny {
			back = url.Values{"state": back["state"], "error": {"access_denied"}, "error_description": {"no\x1b[2J thanks"}}
		}
		http.Redirect(w, r, st.Asked.Get("redirect_uri")+"?"+back.Encode(), http.StatusFound)
	case st.TokenPath:
		s.token(w, r)
	default:
		http.NotFound(w, r)
	}
}

func (s *Server) token(w http.ResponseWriter, r *http.Request) {
	st := &s.state
	refreshing := r.FormValue("grant_type") == "refresh_token"
	fault := ""
	switch {
	case st.Failure != 0:
		send(w, st.Failure, object{"you sent": r.Form.Encode()})
		return
	case r.FormValue("client_secret") != st.ClientSecret || r.FormValue("client_id") != st.Asked.Get("client_id"):
		fault = "invalid_client"
	case r.FormValue("resource") != cmp.Or(st.Resource, s.URL):
		fault = "invalid_target"
	case refreshing && r.FormValue("refresh_token") != st.Refresh:
		st.Replays++
		st.Access, st.Refresh, fault = "", "", "invalid_grant"
	case refreshing:
		st.Refreshes++
	case oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) != st.Asked.Get("code_challenge"):
		fault = "invalid_grant"
	}
	if fault != "" {
		send(w, http.StatusBadRequest, object{"error": fault, "error_description": r.Form.Encode()})
		return
	}
	// As long as a real JWT, which is more than one keystore item holds.
	st.Access, st.Refresh = "access-"+strings.Repeat(rand.Text(), 120), "refresh-"+rand.Text()
	send(w, http.StatusOK, object{"access_token": st.Access, "refresh_token": st.Refresh, "token_type": "Bearer", "expires_in": st.Lifetime})
}

func send(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client reports a cut answer
}
