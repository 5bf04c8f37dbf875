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

// bind names the flags that follow the one which starts the guard.
func (g *Guard) bind(l *line) {
	asLiteral.one(l, "guard-reason", "explain the last guard with this `text`", &g.Reason)
	asMillis.one(l, "guard-timeout-ms", "limit its command to this many `milliseconds`", &g.Timeout)
	asText.many(l, "guard-command", "add this `word` to the last guard's command", &g.Command)
}

func (s *Serve) bindGuards(l *line) {
	for i, g := range s.Guards {
		asGlob.write(l, "guard-"+string(g.Action), g.Matcher)
		s.Guards[i].bind(l)
	}
	if l.flags == nil {
		return
	}
	start := func(action Action, usage string) {
		asGlob.read(l, "guard-"+string(action), usage, func(matcher string) {
			s.Guards = append(s.Guards, Guard{Action: action, Matcher: matcher})
		})
	}
	start(Deny, "hide and refuse the tools that match this `glob`")
	start(Ask, "ask the user before a call that matches this `glob`")
	start(Run, "let a command judge each call that matches this `glob`")
	flagsOf(new(Guard).bind).VisitAll(func(f *pflag.Flag) {
		l.flags.Func(f.Name, f.Usage, func(arg string) error {
			if len(s.Guards) == 0 {
				return errors.New("it must follow --guard-deny, --guard-ask or --guard-run")
			}
			last := &s.Guards[len(s.Guards)-1]
			return flagsOf(last.bind).Lookup(f.Name).Value.Set(arg)
		})
	})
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
