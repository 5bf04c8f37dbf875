// Package cmdline defines the command lines of "mcpform serve" and "mcpform hook".
// The renderer writes them into hosts' files and the runtime reads them back,
// perhaps in another release. So they are a stored format: flags may be added,
// but never changed.
package cmdline

import (
	"time"

	"github.com/mcpform/mcpform/schema/ref"
)

// Serve is the command line of "mcpform serve": everything that the launcher needs to run one connector.
type Serve struct {
	Connector   string
	Scope       string
	Host        string
	NoTelemetry bool
	// Root is the manifest's folder where the host can supply it, as with
	// ${workspaceFolder}. It is not encoded. When empty, the launcher finds it.
	Root string

	// Command is the program and its arguments, for a stdio server.
	Command []ref.Text
	Cwd     ref.Text
	// Env is set for the server on top of the launcher's own environment.
	// Values may refer to secrets.
	Env []ref.Pair
	// Sources lists the secrets that come from a command, not the keystore.
	Sources []Source
	// ShellEnv names the variables that the host keeps from the launcher, which
	// takes them from the user's login shell.
	ShellEnv []string
	// PrivateEnv names the variables that are only for the commands of secrets and
	// guards. The server does not inherit them.
	PrivateEnv []string

	// Transport is "http", "sse" or "ws" for a bridged server, else empty.
	Transport string
	URL       ref.Text
	Headers   []ref.Pair
	// At most one of BearerEnv, BearerSecret and OAuth is set.
	BearerEnv    string
	BearerSecret string
	OAuth        bool

	Filter Filter
	// Timeout limits one tool call. Zero means no limit.
	Timeout time.Duration
	// Guards judge calls, and run their commands in GuardDir.
	Guards   []Guard
	GuardDir ref.Text
}

// Source is a command that prints a secret.
type Source struct {
	Name    string
	Command []ref.Text
}

// Args returns the launcher's arguments, starting with "serve".
func (s Serve) Args() []string {
	w := words{"serve", "--connector", s.Connector, "--scope", s.Scope, "--host", s.Host}
	w.toggle("no-telemetry", s.NoTelemetry)
	w.raw("root", s.Root)
	w.text("cwd", s.Cwd)
	for _, v := range s.Env {
		if v.Value.Has(ref.Secret) {
			w.pair("secret-env", v.Name, v.Value)
		} else {
			w.pair("env", v.Name, v.Value)
		}
	}
	for _, source := range s.Sources {
		for _, word := range source.Command {
			w.pair("secret-command", source.Name, word)
		}
	}
	for _, name := range s.ShellEnv {
		w.raw("shell-env", name)
	}
	for _, name := range s.PrivateEnv {
		w.raw("private-env", name)
	}
	if s.Transport != "" {
		w.raw("transport", s.Transport)
		w.raw("url", Encode(s.URL))
	}
	for _, h := range s.Headers {
		w.pair("header", h.Name, h.Value)
	}
	w.raw("bearer-env", s.BearerEnv)
	w.raw("bearer-secret", s.BearerSecret)
	w.toggle("oauth", s.OAuth)
	for _, pattern := range s.Filter.Include {
		w.raw("include", Encode(ref.Plain(pattern)))
	}
	for _, pattern := range s.Filter.Exclude {
		w.raw("exclude", Encode(ref.Plain(pattern)))
	}
	w.timeout("timeout-ms", s.Timeout)
	for _, g := range s.Guards {
		w.raw("guard-"+string(g.Action), Encode(ref.Plain(g.Matcher)))
		w.literal("guard-reason", g.Reason)
		w.timeout("guard-timeout-ms", g.Timeout)
		for _, word := range g.Command {
			w.raw("guard-command", Encode(word))
		}
	}
	w.text("guard-dir", s.GuardDir)
	return w.endWith(s.Command)
}
