//go:build conformance

package conformance

import (
	"slices"
	"testing"

	"github.com/mcpform/mcpform/test/conformance/harness"
	"github.com/mcpform/mcpform/test/conformance/recorder"
)

func TestHostsOfferJustTheToolsThatTheManifestAllows(t *testing.T) {
	every := recorder.Tools()
	cases := []struct {
		name, transport string
		set             harness.Def
		offered         []string // nil if nothing may reach the server
	}{
		{"plain", "stdio", harness.Def{}, every},
		{"disabled", "stdio", harness.Def{Enabled: new(false)}, nil},
		{"disabledhttp", "http", harness.Def{Enabled: new(false)}, nil},
		{"include", "stdio", harness.Def{Tools: harness.Filter{Include: []string{"echo"}}}, []string{"echo"}},
		{"exclude", "stdio", harness.Def{Tools: harness.Filter{Exclude: []string{"write"}}}, every[:3]},
		{"excludehttp", "http", harness.Def{Tools: harness.Filter{Exclude: []string{"write"}}}, every[:3]},
		{"both", "stdio", harness.Def{Tools: harness.Filter{Include: []string{"echo", "write"}, Exclude: []string{"write"}}}, []string{"echo"}},
		{"glob", "stdio", harness.Def{Tools: harness.Filter{Include: []string{"read_*"}, Exclude: []string{"*two"}}}, []string{"read_one"}},
		{"secret", "stdio", harness.Def{Env: map[string]string{"KEY": "${secret:key}"}}, every}, // no launch without the keyring
		// These only show that the host still loads an entry with such keys.
		{"timeout", "stdio", harness.Def{TimeoutMs: 90500}, every},
		{"oauth", "http", harness.Def{Auth: map[string]string{"type": "oauth"}}, every},
		{"noauth", "http", harness.Def{Auth: map[string]string{"type": "none"}}, every},
	}
	// Hosts differ in what they do to "-" in a tool's name, so these names have none.
	variants := map[string]bool{"bare": false, "wrapped": true}

	for _, host := range harness.Hosts() {
		t.Run(host.ID, func(t *testing.T) {
			h := harness.NewHome(t)
			session := h.Open(host.ID)
			startGnomeKeyring(t, h)
			storeSecret(t, h, "key", "a secret value")
			servers, defs := map[string]*harness.Server{}, map[string]harness.Def{}
			for _, c := range cases {
				for variant, wrap := range variants {
					server, def := h.NewServer(), c.set
					def.Transport, def.Wrap = c.transport, &wrap
					if c.transport == "stdio" {
						def.Command, def.Args = server.Command()
					} else {
						def.URL = server.Listen(c.transport)
					}
					servers[variant+c.name], defs[variant+c.name] = server, def
				}
			}
			h.Apply("user", host.ID, defs)

			report := session.Connect()
			for _, c := range cases {
				for variant := range variants {
					name := variant + c.name
					offered := slices.DeleteFunc(recorder.Tools(), func(tool string) bool { return !report.Offers(name, tool) })
					if !slices.Equal(offered, c.offered) {
						t.Errorf("%s offers %q, want %q", name, offered, c.offered)
					}
					if c.offered == nil && len(servers[name].Events("")) > 0 {
						t.Errorf("%s was started", name)
					}
				}
			}
			if t.Failed() {
				t.Logf("the host printed:\n%.3000s", report.Output)
			}
			h.Mcpform("check")
		})
	}
}
