package doctor

import (
	"io"
	"slices"
	"strings"

	"github.com/mcpform/mcpform/internal/runtime/secrets"
	"github.com/mcpform/mcpform/schema/ref"
)

// masked is a value that a finding must not show, and what stands for it.
type masked struct{ value, label string }

// isShort reports whether the value could be an ordinary word. Masking that in
// text that it has no part in would garble the text and give the value away.
func (m masked) isShort() bool { return len(m.value) < secrets.MinTelling }

func newMasker(values []masked) *secrets.Masker {
	masker := secrets.NewMasker(io.Discard)
	for _, m := range values {
		masker.Hide(m.value, m.label)
	}
	return masker
}

// valuesOf lists the secrets and the variables that a subject's server is given.
func (x *exam) valuesOf(s *subject) []masked {
	var values []masked
	for _, name := range s.server.SecretNames() {
		values = append(values, masked{x.secrets[name].value, ref.Text{{Kind: ref.Secret, Value: name}}.String()})
	}
	for _, p := range x.references(s) {
		values = append(values, masked{x.Environ.Get(p.Value), ref.Var(p.Value).String()})
	}
	return values
}

// tellingValues lists what no server's log may show: each secret and variable
// that is long enough to be told from ordinary words.
func (x *exam) tellingValues(subjects []*subject) []masked {
	var values []masked
	for _, s := range subjects {
		for _, m := range x.valuesOf(s) {
			if !slices.Contains(values, m) {
				values = append(values, m)
			}
		}
	}
	// These are in every path of a stack trace.
	ordinary := []string{"HOME", "USERPROFILE", "PWD", "OLDPWD", "TMPDIR", "USER", "LOGNAME", "SHELL"}
	for _, entry := range x.Environ {
		if name, value, _ := strings.Cut(entry, "="); !slices.Contains(ordinary, name) {
			values = append(values, masked{value, ref.Var(name).String()})
		}
	}
	return slices.DeleteFunc(values, masked.isShort)
}

// nameMasker is for the names of a server's tools. It hides only what that server could have put in them.
func (x *exam) nameMasker(s *subject) *secrets.Masker {
	return newMasker(slices.DeleteFunc(x.valuesOf(s), masked.isShort))
}

// logMasker is for a server's log and errors.
func (x *exam) logMasker(s *subject, telling []masked) *secrets.Masker {
	return newMasker(slices.Concat(x.valuesOf(s), telling))
}
