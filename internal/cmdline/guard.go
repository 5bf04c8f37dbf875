package cmdline

import (
	"errors"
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

func (s *Serve) addGuardFlags(f *pflag.FlagSet) {
	f.Func("guard-deny", "hide and refuse the tools that match this `glob`", s.startGuard(Deny))
	f.Func("guard-ask", "ask the user before a call that matches this `glob`", s.startGuard(Ask))
	f.Func("guard-run", "let a command judge each call that matches this `glob`", s.startGuard(Run))
	describe := func(name, usage string, set func(g *Guard, arg string) error) {
		f.Func(name, usage, func(arg string) error {
			if len(s.Guards) == 0 {
				return errors.New("it must follow --guard-deny, --guard-ask or --guard-run")
			}
			return set(&s.Guards[len(s.Guards)-1], arg)
		})
	}
	describe("guard-reason", "explain the last guard with this `text`", func(g *Guard, arg string) error {
		return literalInto(&g.Reason)(arg)
	})
	describe("guard-command", "add this `word` to the last guard's command", func(g *Guard, arg string) error {
		word, err := Decode(arg)
		g.Command = append(g.Command, word)
		return err
	})
	describe("guard-timeout-ms", "limit that command to this many `milliseconds`", func(g *Guard, arg string) error {
		return timeoutInto(&g.Timeout)(arg)
	})
	f.Func("guard-dir", "run the guards' commands in this `folder`", textInto(&s.GuardDir))
}

func (s *Serve) startGuard(action Action) func(string) error {
	return func(arg string) error {
		matcher, err := decodePattern(arg)
		s.Guards = append(s.Guards, Guard{Action: action, Matcher: matcher})
		return err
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
