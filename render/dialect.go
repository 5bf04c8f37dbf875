package render

import (
	"cmp"
	"slices"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/schema"
)

// writingDialect returns the dialect to write a file in: what every one of its readers
// takes in the same sense.
func writingDialect(readers []*hosts.Host) *hosts.Dialect {
	d := readers[0].Dialect
	for _, h := range readers[1:] {
		narrow(&d, &h.Dialect)
	}
	return &d
}

func narrow(d, other *hosts.Dialect) {
	d.Format = min(d.Format, other.Format) // JSON before JSONC
	d.Forms = slices.DeleteFunc(slices.Clone(d.Forms), func(f hosts.Form) bool {
		return !slices.Contains(other.Forms, f) || f.Type != "" && d.TypeKey != other.TypeKey ||
			f.Transport == schema.Stdio && (d.Args != other.Args || d.Shell != other.Shell)
	})
	d.AlwaysArgs = d.AlwaysArgs || other.AlwaysArgs
	agree(&d.Env, other.Env)
	agree(&d.Cwd, other.Cwd)
	agree(&d.Headers, other.Headers)
	agree(&d.EnvHeaders, other.EnvHeaders)
	agree(&d.BearerEnv, other.BearerEnv)
	agree(&d.OAuth, other.OAuth)
	agree(&d.Switch, other.Switch)
	agree(&d.Timeout, other.Timeout)
	agree(&d.Tools, other.Tools)

	v, w := &d.Vars, &other.Vars
	agree(&v.Form, w.Form)
	agree(&v.DefaultForm, w.DefaultForm)
	agree(&v.Home, w.Home)
	agree(&v.Root, w.Root)
	v.In &= w.In
	v.Blanked, v.Loss, v.LossIn = cmp.Or(v.Blanked, w.Blanked), cmp.Or(v.Loss, w.Loss), v.LossIn|w.LossIn
	v.Rewrites = slices.Concat(v.Rewrites, w.Rewrites)

	agree(&d.Environment.Forward, other.Environment.Forward)
	d.Environment.Passed = cmp.Or(d.Environment.Passed, other.Environment.Passed)
	d.Environment.Withheld = cmp.Or(d.Environment.Withheld, other.Environment.Withheld)
	d.Environment.Dropped = cmp.Or(d.Environment.Dropped, other.Environment.Dropped)
}

// agree clears a capability that two hosts do not spell alike.
func agree[T comparable](mine *T, theirs T) {
	if *mine != theirs {
		*mine = *new(T)
	}
}

// readingDialect returns the dialect to read a file in: every key that one of its
// readers acts on is ours.
func readingDialect(readers []*hosts.Host) *hosts.Dialect {
	if len(readers) == 1 {
		return &readers[0].Dialect
	}
	d := readers[0].Dialect
	for _, h := range readers[1:] {
		other := &h.Dialect
		d.Cwd = cmp.Or(d.Cwd, other.Cwd)
		d.Switch = cmp.Or(d.Switch, other.Switch)
		d.Timeout = cmp.Or(d.Timeout, other.Timeout)
		d.Tools = cmp.Or(d.Tools, other.Tools)
		// A spelling that one of them does not know is not the same entry.
		unknown := func(f hosts.Form) bool { return !slices.Contains(other.Forms, f) }
		d.Forms = slices.DeleteFunc(slices.Clone(d.Forms), unknown)
	}
	return &d
}
