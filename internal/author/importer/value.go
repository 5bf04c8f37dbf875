package importer

import (
	"slices"
	"strings"

	"github.com/mcpform/mcpform/internal/author/manifest"
	"github.com/mcpform/mcpform/render"
	"github.com/mcpform/mcpform/render/edit"
	"github.com/mcpform/mcpform/schema/ref"
)

// serverValue spells a candidate's server as a manifest does, or says why none can.
func (im *importer) serverValue(c *candidate) (v edit.Value, left string) {
	s := &c.Server
	isFolder := func(p ref.Part) bool { return p.Kind == ref.Home || p.Kind == ref.Root }
	pastStart := func(path ref.Text) ref.Text { return path[min(1, len(path)):] }
	rest := slices.Concat(s.Args, []ref.Text{s.URL, pastStart(s.Command), pastStart(s.Cwd)})
	for _, p := range slices.Concat(s.Env, s.SecretEnv, s.Headers) {
		rest = append(rest, p.Value)
	}
	if slices.ContainsFunc(slices.Concat(rest...), isFolder) {
		return v, "the host puts the home or project folder into it, " +
			"which a manifest can do only at the start of command and cwd"
	}

	portable := *s
	portable.Command, portable.Cwd = im.fromHome(c, s.Command), im.fromHome(c, s.Cwd)
	return manifest.ServerValue(&portable), ""
}

// fromHome starts a path at "~" if that gives the same text again, so that the
// manifest fits another home too.
func (im *importer) fromHome(c *candidate, t ref.Text) ref.Text {
	machine := c.file.Machine
	if s, plain := t.Literal(); plain && !c.file.Portable {
		rest, under := strings.CutPrefix(s, machine.Home)
		short := ref.Text{{Kind: ref.Home}}.Append(ref.Part{Value: strings.ReplaceAll(rest, `\`, "/")})
		if under && slices.Equal(render.Anchor(short, machine, im.Manifest.Dir), t) {
			return short
		}
	}
	return t
}
