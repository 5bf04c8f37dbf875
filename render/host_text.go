package render

import (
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

// hostText writes a text as the host reads it in a field. If the host cannot carry
// it, why says so.
func (r *renderer) hostText(t ref.Text, field hosts.Field) (spelled, why string) {
	if s, plain := t.Literal(); plain && !r.rewrites(s, field) {
		return s, ""
	}
	if len(t) == 0 && r.dialect.JoinsWords {
		return "", whyRewritten
	}
	for _, p := range t {
		part, why := r.hostPart(p, field)
		if why != "" {
			return "", why
		}
		spelled += part
	}
	return spelled, ""
}

func (r *renderer) hostPart(p ref.Part, field hosts.Field) (spelled, why string) {
	vars := &r.dialect.Vars
	expands := vars.In&field != 0
	switch {
	case p.Kind == ref.Literal && r.rewrites(p.Value, field):
		return "", whyRewritten
	case p.Kind == ref.Literal:
		return p.Value, ""
	case p.Kind == ref.Home && expands && vars.Home != "":
		return vars.Home, ""
	case p.Kind == ref.Root && expands && vars.Root != "" && r.manifest.Scope == schema.Project:
		return vars.Root, ""
	case p.Kind == ref.Home, p.Kind == ref.Root:
		return "", whyPath
	case p.Kind == ref.Secret, vars.Form == "", !expands, r.dialect.Environment.Withheld.Matches(p.Value):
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
	return r.dialect.Vars.Rewrites.Match(s, field)
}

// noteLoss records what the host does to a variable that it expands in a field.
func (w *entryWriter) noteLoss(name string, t ref.Text, field hosts.Field) {
	if vars := &w.dialect.Vars; vars.LossIn&field != 0 && t.Has(ref.Env) {
		w.add(Note{Field: name, Level: Downgraded, Reason: vars.Loss, AltersValue: true})
	}
}

// variable returns the variable that t is, if it is one without a default.
func variable(t ref.Text) (string, bool) {
	if len(t) == 1 && t[0].Kind == ref.Env && !t[0].HasDefault {
		return t[0].Value, true
	}
	return "", false
}
