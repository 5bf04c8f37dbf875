package render

import (
	"slices"
	"strings"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/schema"
	"github.com/mcpform/mcpform/schema/ref"
)

// Why a host cannot carry a text.
const (
	whyRewritten = "the host would alter this text, so the launcher passes it on"
	whyReference = "the host cannot expand this reference safely, so the launcher does"
	whyDefault   = "the host has no default values, so the launcher expands the reference"
	whyBlanked   = "the host does not send this variable to servers, so the launcher does"
	whyPath      = "the path differs between machines, so the launcher resolves it"
)

// spell writes a text as the host reads it in a field. If the host cannot carry
// it, why says so.
func (r *renderer) spell(t ref.Text, field hosts.Field) (spelled, why string) {
	if s, plain := t.Literal(); plain && !r.rewrites(s, field) {
		return s, ""
	}
	if len(t) == 0 && r.dialect.JoinsWords {
		return "", whyRewritten
	}
	vars := &r.dialect.Vars
	expands := vars.In&field != 0
	var b strings.Builder
	for _, p := range t {
		switch p.Kind {
		case ref.Literal:
			if r.rewrites(p.Value, field) {
				return "", whyRewritten
			}
			b.WriteString(p.Value)
		case ref.Env, ref.Secret:
			form, why := r.reference(p, field)
			if why != "" {
				return "", why
			}
			b.WriteString(form)
		case ref.Home:
			if !expands || vars.Home == "" {
				return "", whyPath
			}
			b.WriteString(vars.Home)
		case ref.Root:
			if !expands || vars.Root == "" || r.manifest.Scope != schema.Project {
				return "", whyPath
			}
			b.WriteString(vars.Root)
		}
	}
	return b.String(), ""
}

func (r *renderer) reference(p ref.Part, field hosts.Field) (form, why string) {
	vars := &r.dialect.Vars
	switch {
	case p.Kind == ref.Secret || vars.Form == "" || vars.In&field == 0 || r.dialect.Environment.Withheld.Matches(p.Value):
		return "", whyReference
	case field&(hosts.InURL|hosts.InHeaders) != 0 && vars.Blanked.Matches(p.Value):
		return "", whyBlanked
	case !p.HasDefault:
		return strings.Replace(vars.Form, "NAME", p.Value, 1), ""
	case vars.DefaultForm == "":
		return "", whyDefault
	case p.Default == "" || strings.ContainsAny(p.Default, "${\n\\\"'`"):
		return "", whyReference // hosts end or expand such a default each in its own way
	}
	return strings.NewReplacer("NAME", p.Value, "DEFAULT", p.Default).Replace(vars.DefaultForm), ""
}

func (r *renderer) rewrites(s string, field hosts.Field) bool {
	return slices.ContainsFunc(r.dialect.Vars.Rewrites, func(w hosts.Rewrite) bool { return w.In&field != 0 && w.Pattern.Matches(s) })
}

// noteLoss records what the host does to a variable that it expands in a field.
func (j *job) noteLoss(name string, t ref.Text, field hosts.Field) {
	if vars := &j.dialect.Vars; vars.LossIn&field != 0 && t.Has(ref.Env) {
		j.add(Note{Field: name, Level: Downgraded, Reason: vars.Loss, AltersValue: true})
	}
}

// anchor makes a server's paths absolute, unless the file is portable.
func (r *renderer) anchor(s schema.Server) schema.Server {
	s.Command, s.Cwd = r.anchorPath(s.Command), r.anchorPath(s.Cwd)
	return s
}

func (r *renderer) anchorPath(t ref.Text) ref.Text {
	if r.Portable {
		return t
	}
	return Anchor(t, r.Machine, r.manifest.Dir)
}

// Anchor makes a path that starts at the home folder or the manifest's absolute.
func Anchor(t ref.Text, machine hosts.Machine, root string) ref.Text {
	if len(t) == 0 || t[0].Kind != ref.Home && t[0].Kind != ref.Root {
		return t
	}
	if t[0].Kind == ref.Home {
		root = machine.Home
	}
	if rest, plain := t[1:].Literal(); plain {
		return ref.Plain(machine.Join(root, rest))
	}
	return ref.Plain(root).Append(t[1:]...)
}

// variable returns the variable that t is, if it is one without a default.
func variable(t ref.Text) (string, bool) {
	if len(t) == 1 && t[0].Kind == ref.Env && !t[0].HasDefault {
		return t[0].Value, true
	}
	return "", false
}
