package cmdline

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mcpform/mcpform/schema/ref"
)

// ParseServe is the inverse of [Serve.Args]. It takes the arguments after "serve",
// and returns [pflag.ErrHelp] for --help.
func ParseServe(args []string) (s Serve, err error) {
	s.Command, err = parseLine(s.flags(), args)
	if err != nil {
		return Serve{}, err
	}
	return s, errors.Join(s.validate(), s.validateGuards())
}

// ServeUsage describes the flags, for help text.
func ServeUsage() string { return new(Serve).flags().FlagUsages() }

func (s *Serve) validate() error {
	switch {
	case s.Connector == "":
		return errors.New("--connector is required")
	case s.Transport == "" && len(s.Command) == 0:
		return errors.New(`give the server's command after "--", or --transport and --url`)
	case s.Transport == "":
		return nil
	case s.Transport != "http" && s.Transport != "sse" && s.Transport != "ws":
		return fmt.Errorf("unknown transport %q: %w", s.Transport, ErrNewer)
	case len(s.URL) == 0 || len(s.Command) > 0:
		return errors.New("--transport takes --url and no command")
	}
	return nil
}

func (s *Serve) flags() *pflag.FlagSet {
	f := newFlags("serve")

	f.Func("connector", "the connector's `id`", literalInto(&s.Connector))
	f.StringVar(&s.Scope, "scope", "user", "the manifest's `scope`")
	f.StringVar(&s.Host, "host", "", "the `id` of the host that starts it")
	f.BoolVar(&s.NoTelemetry, "no-telemetry", false, "record nothing")
	f.StringVar(&s.Root, "root", "", "the manifest's `folder`, for {dir:root}")
	f.Func("cwd", "start the server in this `folder`", textInto(&s.Cwd))
	f.Func("env", "set `NAME=VALUE` for the server", pairInto(&s.Env))
	f.Func("secret-env", "set `NAME=VALUE`, where VALUE holds {secret:NAME}", pairInto(&s.Env))
	f.Func("secret-command", "add `NAME=WORD` to the command that prints secret NAME", s.addSourceWord)
	f.StringArrayVar(&s.ShellEnv, "shell-env", nil, "take this `variable` from the login shell if it is not set")
	f.StringArrayVar(&s.PrivateEnv, "private-env", nil, "keep this `variable` from the server")
	f.StringVar(&s.Transport, "transport", "", "bridge to a remote server over this `transport`: http, sse or ws")
	f.Func("url", "the remote server's `URL`", textInto(&s.URL))
	f.Func("header", "send the header `NAME=VALUE`", pairInto(&s.Headers))
	f.StringVar(&s.BearerEnv, "bearer-env", "", "send this `variable` as the bearer token")
	f.StringVar(&s.BearerSecret, "bearer-secret", "", "send this `secret` as the bearer token")
	f.BoolVar(&s.OAuth, "oauth", false, "authorize with OAuth")
	f.Func("include", "show only tools that match this `glob`", patternInto(&s.Filter.Include))
	f.Func("exclude", "hide tools that match this `glob`", patternInto(&s.Filter.Exclude))
	f.Func("timeout-ms", "limit one tool call to this many `milliseconds`", timeoutInto(&s.Timeout))
	s.addGuardFlags(f)
	return f
}

func (s *Serve) addSourceWord(arg string) error {
	p, err := decodePair(arg)
	if err != nil {
		return err
	}
	if n := len(s.Sources); n == 0 || s.Sources[n-1].Name != p.Name {
		s.Sources = append(s.Sources, Source{Name: p.Name})
	}
	last := &s.Sources[len(s.Sources)-1]
	last.Command = append(last.Command, p.Value)
	return nil
}

func pairInto(dst *[]ref.Pair) func(string) error {
	return func(arg string) error {
		p, err := decodePair(arg)
		*dst = append(*dst, p)
		return err
	}
}

func patternInto(dst *[]string) func(string) error {
	return func(arg string) error {
		pattern, err := decodePattern(arg)
		*dst = append(*dst, pattern)
		return err
	}
}

func decodePair(arg string) (ref.Pair, error) {
	key, value, ok := strings.Cut(arg, "=")
	if !ok || key == "" {
		return ref.Pair{}, errors.New("want NAME=VALUE")
	}
	name, err := decodeLiteral(key)
	if err != nil {
		return ref.Pair{}, err
	}
	text, err := Decode(value)
	return ref.Pair{Name: name, Value: text}, err
}
