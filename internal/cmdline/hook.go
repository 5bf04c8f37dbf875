package cmdline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/pflag"

	"github.com/mcpform/mcpform/schema/kinds"
	"github.com/mcpform/mcpform/schema/ref"
)

// defaultTimeout limits a hook that sets no limit of its own.
const defaultTimeout = 30 * time.Second

// Hook is the command line of "mcpform hook": everything that one hook needs to run.
type Hook struct {
	Connector string
	// Index tells a connector's entries in one list apart. It starts at 1.
	Index int
	Scope kinds.Scope
	Host  string
	// Dir is where the command runs.
	Dir ref.Text
	// LauncherAsks is set where the host's hooks cannot ask, and the launcher does so for this guard.
	LauncherAsks bool
	kinds.Hook
}

// Limit is how long the hook may take.
func (h *Hook) Limit() time.Duration { return cmp.Or(h.Timeout, defaultTimeout) }

// Args returns the arguments, starting with "hook". They are not yet quoted for a shell.
func (h *Hook) Args() []string {
	w := words{"hook"}
	w.literal("connector", h.Connector)
	w.literal("index", strconv.Itoa(h.Index))
	w.literal("scope", string(h.Scope))
	w.literal("host", h.Host)
	w.literal("event", string(h.Event))
	w.literal("matcher", h.Matcher)
	w.literal("builtin", string(h.Builtin))
	w.literal("decision", string(h.Decision))
	w.literal("reason", h.Reason)
	w.literal("context", h.Context)
	w.timeout("timeout-ms", h.Timeout)
	w.toggle("launcher-asks", h.LauncherAsks)
	w.text("dir", h.Dir)
	return w.endWith(h.Command)
}

// ParseHook is the inverse of [Hook.Args]. It takes the arguments after "hook", and
// returns [pflag.ErrHelp] for --help.
func ParseHook(args []string) (h *Hook, err error) {
	h = &Hook{Scope: kinds.User}
	h.Command, err = parseLine(h.flags(), args)
	if err != nil {
		return nil, err
	}
	return h, h.validate()
}

// HookUsage describes the flags, for help text.
func HookUsage() string { return new(Hook).flags().FlagUsages() }

func (h *Hook) validate() error {
	unknown := func(what string, value any) error {
		return fmt.Errorf("unknown %s %q: %w", what, value, ErrNewer)
	}
	switch {
	case h.Connector == "" || h.Host == "" || h.Event == "":
		return errors.New("--connector, --host and --event are required")
	case !slices.Contains(kinds.Events(), h.Event):
		return unknown("event", h.Event)
	case !slices.Contains([]kinds.Decision{"", kinds.Allow, kinds.Ask, kinds.Deny}, h.Decision):
		return unknown("decision", h.Decision)
	case !slices.Contains([]kinds.Builtin{"", kinds.Shell, kinds.Read, kinds.Write, kinds.Web}, h.Builtin):
		return unknown("kind of tool", h.Builtin)
	case h.Event.HasTool() && h.Matcher == "" && h.Builtin == "":
		return errors.New("give --matcher or --builtin")
	case h.Decision == "" && h.Context == "" && len(h.Command) == 0:
		return errors.New(`give --decision, --context, or a command after "--"`)
	}
	return nil
}

func (h *Hook) flags() *pflag.FlagSet {
	f := newFlags("hook")

	f.Func("connector", "the connector's `id`", literalInto(&h.Connector))
	f.IntVar(&h.Index, "index", 0, "the `number` of this entry among the connector's")
	f.Func("scope", "the manifest's `scope`", literalInto(&h.Scope))
	f.Func("host", "the `id` of the host that calls", literalInto(&h.Host))
	f.Func("event", "the portable `name` of the event", literalInto(&h.Event))
	f.Func("matcher", "act on the connector's tools that match this `glob`", literalInto(&h.Matcher))
	f.Func("builtin", "act on the host's own tools of this `kind`", literalInto(&h.Builtin))
	f.Func("decision", "answer with this `decision`: allow, ask or deny", literalInto(&h.Decision))
	f.Func("reason", "explain the decision with this `text`", literalInto(&h.Reason))
	f.Func("context", "give the model this `text`", literalInto(&h.Context))
	f.Func("timeout-ms", "limit the command to this many `milliseconds`", timeoutInto(&h.Timeout))
	f.BoolVar(&h.LauncherAsks, "launcher-asks", false, "leave a question that the host cannot ask to the launcher")
	f.Func("dir", "run the command in this `folder`", textInto(&h.Dir))
	return f
}
