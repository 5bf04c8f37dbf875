package cmdline

import (
	"errors"
	"strconv"
	"time"

	"github.com/spf13/pflag"

	"github.com/mcpform/mcpform/schema/ref"
)

// Action is what a guard does with a call that it matches.
type Action string

// The actions. Each is also the end of its flag's name.
const (
	Deny Action = "deny" // hide the tool, and refuse the call
	Ask  Action = "ask"  // let the user decide
	Run  Action = "run"  // let a command decide
)

// Guard is a PreToolUse hook on the connector's own tools, which the launcher enforces.
type Guard struct {
	Action  Action
	Matcher string
	Reason  string
	// Command and Timeout are for [Run].
	Command []ref.Text
	Timeout time.Duration
}

// args returns the flag that starts the guard, and then those that describe it.
func (g *Guard) args() []string {
	args := []string{"--guard-" + string(g.Action), Encode(ref.Plain(g.Matcher))}
	if g.Reason != "" {
		args = append(args, "--guard-reason", Encode(ref.Plain(g.Reason)))
	}
	if g.Timeout > 0 {
		args = append(args, "--guard-timeout-ms", strconv.FormatInt(g.Timeout.Milliseconds(), 10))
	}
	for _, word := range g.Command {
		args = append(args, "--guard-command", Encode(word))
	}
	return args
}

func (s *Serve) addGuardFlags(f *pflag.FlagSet) {
	f.Func("guard-deny", "hide and refuse the tools that match this `glob`", s.startGuard(Deny))
	f.Func("guard-ask", "ask the user before a call that matches this `glob`", s.startGuard(Ask))
	f.Func("guard-run", "let a command judge each call that matches this `glob`", s.startGuard(Run))
	f.Func("guard-reason", "explain the last guard with this `text`", s.describeGuard(func(g *Guard, arg string) error {
		return LiteralInto(&g.Reason)(arg)
	}))
	f.Func("guard-command", "add this `word` to the last guard's command", s.describeGuard(func(g *Guard, arg string) error {
		word, err := Decode(arg)
		g.Command = append(g.Command, word)
		return err
	}))
	f.Func("guard-timeout-ms", "limit that command to this many `milliseconds`", s.describeGuard(func(g *Guard, arg string) error {
		return TimeoutInto(&g.Timeout)(arg)
	}))
	f.Func("guard-dir", "run the guards' commands in this `folder`", TextInto(&s.GuardDir))
}

func (s *Serve) startGuard(action Action) func(string) error {
	return func(arg string) error {
		g := Guard{Action: action}
		if err := LiteralInto(&g.Matcher)(arg); err != nil {
			return err
		}
		s.Guards = append(s.Guards, g)
		return checkPattern(g.Matcher)
	}
}

func (s *Serve) describeGuard(set func(g *Guard, arg string) error) func(string) error {
	return func(arg string) error {
		if len(s.Guards) == 0 {
			return errors.New("it must follow --guard-deny, --guard-ask or --guard-run")
		}
		return set(&s.Guards[len(s.Guards)-1], arg)
	}
}

func (s *Serve) validateGuards() error {
	for _, g := range s.Guards {
		if hasCommand := len(g.Command) > 0; hasCommand != (g.Action == Run) {
			return errors.New("--guard-run and --guard-command go together")
		}
	}
	return nil
}

// Denied returns the patterns of the tools that the guards hide.
func (s *Serve) Denied() []string {
	var patterns []string
	for _, g := range s.Guards {
		if g.Action == Deny {
			patterns = append(patterns, g.Matcher)
		}
	}
	return patterns
}
