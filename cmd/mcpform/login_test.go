package main

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcpform/mcpform/test/oauthtest"
)

// TestRemote gives each script $SERVER, which takes the token "good-token";
// $PROXY, which leads there whatever is asked for; and $NOWHERE, which answers 404.
func TestRemote(t *testing.T) {
	params := scriptParams("remote")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		server := oauthtest.NewServer()
		server.With(func(s *oauthtest.State) { s.Access, s.Asked = "good-token", url.Values{"scope": {s.Scope}} })
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			r.Host = server.Listener.Addr().String()
			server.Config.Handler.ServeHTTP(w, r)
		}))
		nowhere := httptest.NewServer(http.NotFoundHandler())
		for name, s := range map[string]*httptest.Server{"SERVER": server.Server, "PROXY": proxy, "NOWHERE": nowhere} {
			env.Setenv(name, s.URL)
			env.Defer(s.Close)
		}
		// Go proxies neither a loopback address nor "localhost" in lower case.
		env.Setenv("NOWHERE", strings.Replace(nowhere.URL, "127.0.0.1", "LocalHost", 1))
		return setup(env)
	}
	testscript.Run(t, params)
}
