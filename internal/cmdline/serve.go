// Package cmdline defines the command lines of "mcpform serve" and "mcpform hook".
// The renderer writes them into hosts' files and the runtime reads them back,
// perhaps in another release. So they are a stored format: flags may be added,
// but never changed.
package cmdline

import (
	"strconv"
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
	args := []string{"serve", "--connector", s.Connector, "--scope", s.Scope, "--host", s.Host}
	flag := func(name, value string) {
		if value != "" {
			args = append(args, "--"+name, value)
		}
	}
	pair := func(name, key string, value ref.Text) { flag(name, inertBefore(key, "=")+"="+Encode(value)) }

	if s.NoTelemetry {
		args = append(args, "--no-telemetry")
	}
	flag("root", s.Root)
	if len(s.Cwd) > 0 {
		flag("cwd", Encode(s.Cwd))
	}
	for _, v := range s.Env {
		if v.Value.Has(ref.Secret) {
			pair("secret-env", v.Name, v.Value)
		} else {
			pair("env", v.Name, v.Value)
		}
	}
	for _, source := range s.Sources {
		for _, word := range source.Command {
			pair("secret-command", source.Name, word)
		}
	}
	for _, name := range s.ShellEnv {
		flag("shell-env", name)
	}
	for _, name := range s.PrivateEnv {
		flag("private-env", name)
	}
	if s.Transport != "" {
		flag("transport", s.Transport)
		flag("url", Encode(s.URL))
	}
	for _, h := range s.Headers {
		pair("header", h.Name, h.Value)
	}
	flag("bearer-env", s.BearerEnv)
	flag("bearer-secret", s.BearerSecret)
	if s.OAuth {
		args = append(args, "--oauth")
	}
	for _, pattern := range s.Filter.Include {
		flag("include", Encode(ref.Plain(pattern)))
	}
	for _, pattern := range s.Filter.Exclude {
		flag("exclude", Encode(ref.Plain(pattern)))
	}
	if s.Timeout > 0 {
		flag("timeout-ms", strconv.FormatInt(s.Timeout.Milliseconds(), 10))
	}
	for i := range s.Guards {
		args = append(args, s.Guards[i].args()...)
	}
	if len(s.GuardDir) > 0 {
		flag("guard-dir", Encode(s.GuardDir))
	}
	if len(s.Command) > 0 {
		args = append(args, "--")
	}
	for _, word := range s.Command {
		args = append(args, Encode(word))
	}
	return args
}
