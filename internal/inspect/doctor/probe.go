package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/internal/mask"
	"github.com/mcpform/mcpform/internal/runtime/secrets"
	"github.com/mcpform/mcpform/internal/runtime/telemetry"
	"github.com/mcpform/mcpform/internal/suggest"
	"github.com/mcpform/mcpform/schema"
	"github.com/mcpform/mcpform/schema/ref"
)

// atOnce is how many servers start at once. More would only slow each other.
const atOnce = 8

// Probe is what one connector's server offered one host.
type Probe struct {
	Connector string `json:"connector"`
	Host      string `json:"host"`
	Protocol  string `json:"protocol"`
	// Tools are those that the filter lets through, and Hidden counts the rest.
	Tools  []string `json:"tools"`
	Hidden int      `json:"hidden"`
	// Tokens estimates the context that Tools take, at four bytes of JSON each.
	Tokens int `json:"tokens"`
	// StartMs is the time from the start to the end of the handshake.
	StartMs int64 `json:"startMs"`
}

// trial is one start of a server, which stands for all subjects that start alike.
type trial struct {
	spec    cmdline.Serve
	environ []string
	server  *schema.Server
	// masker knows every value that the server's log and errors must not show.
	masker *secrets.Masker
	outcome
}

func (x *exam) probeAll(ctx context.Context, subjects []*subject) {
	telling := x.tellingValues(subjects)
	byKey, bySubject := map[string]*trial{}, map[*subject]*trial{}
	for _, s := range subjects {
		t, key := x.newTrial(s)
		if byKey[key] == nil {
			t.masker = x.logMasker(s, telling)
			byKey[key] = t
		}
		bySubject[s] = byKey[key]
	}
	x.runTrials(ctx, slices.Collect(maps.Values(byKey)))
	for _, s := range subjects {
		x.judge(s, &bySubject[s].outcome)
	}
}

func (x *exam) runTrials(ctx context.Context, trials []*trial) {
	var mu sync.Mutex
	var running []string
	done := 0
	progress := func(change func()) {
		mu.Lock()
		defer mu.Unlock()
		if change(); x.Progress != nil {
			x.Progress(done, len(trials), running)
		}
	}
	// Starts of one connector take turns: they may want the same port, lock or download.
	byConnector := map[string][]*trial{}
	for _, t := range trials {
		byConnector[t.spec.Connector] = append(byConnector[t.spec.Connector], t)
	}
	var group errgroup.Group
	group.SetLimit(atOnce)
	for id, trials := range byConnector {
		group.Go(func() error {
			progress(func() { running = append(running, id) })
			for _, t := range trials {
				if ctx.Err() == nil {
					t.outcome = x.try(ctx, t)
				}
				progress(func() { done++ })
			}
			progress(func() { running = slices.DeleteFunc(running, func(other string) bool { return other == id }) })
			return nil
		})
	}
	_ = group.Wait() // each trial keeps its own outcome
}

// newTrial expands an entry as its host would. Equal keys mean equal starts.
func (x *exam) newTrial(s *subject) (t *trial, key string) {
	entry := &s.started
	t = &trial{spec: cmdline.Serve{Connector: s.connector, NoTelemetry: true}, environ: x.Environ, server: &s.server}
	if entry.Transport != schema.Stdio {
		t.spec.Transport, t.spec.URL = string(entry.Transport), ref.Plain(x.expand(entry.URL))
		// A host with one spelling for HTTP and SSE finds out which it is.
		if s.server.Transport == schema.SSE {
			t.spec.Transport = string(schema.SSE)
		}
		for _, h := range entry.Headers {
			t.spec.Headers = append(t.spec.Headers, ref.Pair{Name: h.Name, Value: ref.Plain(x.expand(h.Value))})
		}
		return t, fmt.Sprintf("%q", t.spec.Args())
	}

	var args []string
	for _, arg := range entry.Args {
		args = append(args, x.expand(arg))
	}
	same := args
	if spec, wrapped := x.launcherSpec(s); wrapped {
		// With nothing hidden, so that each pattern can be tried against all of the tools.
		spec.NoTelemetry, spec.Filter, spec.Guards = true, cmdline.Filter{}, nil
		args = spec.Args()
		spec.Host = ""
		same = spec.Args()
	}
	command := x.expand(entry.Command)
	for _, word := range append([]string{command}, args...) {
		t.spec.Command = append(t.spec.Command, ref.Plain(word))
	}
	t.spec.Cwd, t.environ = ref.Plain(x.folder(s, entry.Cwd)), x.environment(s)
	return t, fmt.Sprintf("%q", []any{s.connector, command, same, t.spec.Cwd, slices.Compact(slices.Sorted(slices.Values(t.environ)))})
}

// judge turns a trial's outcome into one subject's findings.
func (x *exam) judge(s *subject, o *outcome) {
	native := s.started.Transport != schema.Stdio
	switch {
	case o.problem == "":
	case o.unauthorized && native && s.hasOwnLogin():
		x.report(s, Info, "login", "the server is up and wants a login, which the host keeps to itself", "if the host says that it needs authentication, log in there")
		return
	default:
		x.add(Finding{Level: Error, Check: "probe", Host: s.host.ID, Connector: s.connector, Problem: o.problem, Fix: x.folderHint(s) + o.fix, Log: o.log})
		return
	}

	filter := cmdline.Filter(s.server.Tools)
	spec, _ := x.launcherSpec(s)
	undenied := cmdline.Filter{Exclude: spec.Denied()}
	p := Probe{Connector: s.connector, Host: s.host.ID, Protocol: o.protocol, Tools: []string{}, StartMs: o.start.Milliseconds()}
	size, names := 0, x.nameMasker(s)
	for _, t := range o.tools {
		if filter.Allows(t.name) && undenied.Allows(t.name) {
			p.Tools, size = append(p.Tools, names.Mask(t.name)), size+t.size
		}
	}
	p.Hidden, p.Tokens = len(o.tools)-len(p.Tools), int(telemetry.Tokens(int64(size)))
	x.Probes = append(x.Probes, p)

	x.checkPatterns(s, "tools.include", filter.Include, o.tools)
	x.checkPatterns(s, "tools.exclude", filter.Exclude, o.tools)
	for _, h := range x.connectors[s.connector].Hooks {
		if h.Matcher != "" {
			x.checkPatterns(s, "hooks."+string(h.Event), []string{h.Matcher}, o.tools)
		}
	}
	if o.noisy {
		x.report(s, Warning, "stdout", "the server writes more than JSON-RPC to standard output, which some hosts take for a failure", "have it log to standard error")
	}
	if o.refusedInitialize {
		x.report(s, Warning, "protocol", "the server refuses initialize, which many hosts still open with", "let it accept a protocol before "+o.protocol+" too")
	}
}

// hasOwnLogin reports whether a 401 would make the host log in.
func (s *subject) hasOwnLogin() bool {
	sendsToken := slices.ContainsFunc(s.started.Headers, func(h ref.Pair) bool { return mask.Sensitive(h.Name) })
	return s.host.Dialect.OAuth.Supported && (s.server.Auth.Type == schema.OAuth || s.server.Auth.Type == "" && !sendsToken)
}

func (x *exam) checkPatterns(s *subject, list string, patterns []string, tools []tool) {
	var names []string
	for _, t := range tools {
		names = append(names, t.name)
	}
	for _, pattern := range patterns {
		if pattern != "*" && !slices.ContainsFunc(names, func(name string) bool { return cmdline.Match(pattern, name) }) {
			hint := suggest.Hint(strings.Trim(pattern, "*"), names, `correct or remove it; "mcpform doctor --probe --json" lists the tools`)
			x.report(s, Warning, "filter", fmt.Sprintf("%s has %q, which matches no tool", list, pattern), x.nameMasker(s).Mask(hint))
		}
	}
}
