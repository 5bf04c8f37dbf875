package doctor

import (
	"cmp"
	"runtime"
	"slices"
	"strings"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/internal/environ"
	"github.com/mcpform/mcpform/schema/ref"
)

func (x *exam) variables() environ.List { return x.Environ }

// expand gives a text the value that it has for a host.
func (x *exam) expand(t ref.Text) string {
	var b strings.Builder
	for _, p := range t {
		switch p.Kind {
		case ref.Env:
			b.WriteString(cmp.Or(x.variables().Get(p.Value), p.Default))
		case ref.Home:
			b.WriteString(x.engine.Machine.Home)
		case ref.Root:
			b.WriteString(x.manifest.Dir)
		case ref.Literal, ref.Secret:
			b.WriteString(p.Value)
		}
	}
	return b.String()
}

// unset reports whether a text needs a variable that is not there.
func (x *exam) unset(t ref.Text) bool {
	return slices.ContainsFunc(t, func(p ref.Part) bool {
		_, set := x.variables().Lookup(p.Value)
		return p.Kind == ref.Env && !p.HasDefault && !set
	})
}

// inherited is what a host is sure to give any program that it starts.
func (x *exam) inherited(h *hosts.Host) []string {
	rules := &h.Dialect.Environment
	return slices.DeleteFunc(slices.Clone(x.Environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		if runtime.GOOS == "windows" {
			name = strings.ToUpper(name)
		}
		return rules.Passed != nil && !rules.Passed.Matches(name) || rules.Withheld.Matches(name)
	})
}

// environment adds what the entry sets.
func (x *exam) environment(s *subject) []string {
	env := x.inherited(s.host)
	for _, v := range s.started.Env {
		if !x.unset(v.Value) {
			env = append(env, v.Name+"="+x.expand(v.Value))
		}
	}
	return env
}

// checkCutValues finds the variables whose values the host would not pass on whole.
func (x *exam) checkCutValues(s *subject) {
	fields := s.host.Dialect.Vars.LossIn
	var pairs []ref.Pair
	if fields&hosts.InEnv != 0 {
		pairs = append(pairs, s.started.Env...)
	}
	if fields&hosts.InHeaders != 0 {
		pairs = append(pairs, s.started.Headers...)
	}
	for _, pair := range pairs {
		names := pair.Value.Names(ref.Env)
		if len(names) > 0 && s.host.Cuts.Matches(x.expand(pair.Value)) {
			problem := "the host would cut the value of " + strings.Join(names, ", ") + ` at a "$" in it`
			x.block(s, "variable", problem, `keep the value in a secret, or use one without "$"`)
		}
	}
}
