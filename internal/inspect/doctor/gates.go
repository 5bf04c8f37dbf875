package doctor

import (
	"slices"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/schema"
)

// checkGates looks at what a host stores about the folder and the server.
func (x *exam) checkGates(s *subject) {
	scope, known := x.manifest.Scope, false
	holds := func(setting hosts.Setting) bool { return x.settings.Holds(setting, s.connector) }
	for _, gate := range s.host.Gates {
		if gate.Scope != "" && gate.Scope != scope {
			continue
		}
		known = known || gate.Needs != nil
		switch {
		case gate.Needs == nil && slices.ContainsFunc(gate.ShutBy, holds):
			x.report(s, Error, "disabled", gate.Problem, gate.Fix)
		case gate.Needs == nil, slices.ContainsFunc(gate.Needs, holds) && !slices.ContainsFunc(gate.ShutBy, holds):
		case scope == schema.Project:
			x.report(s, Error, "trust", gate.Problem, gate.Fix)
		default:
			// A user's servers work all the same in the folders that are trusted.
			x.report(s, Warning, "trust", gate.Problem+", so it will not start the server here", gate.Fix)
		}
	}
	if step := s.host.In(scope).Trust; step != "" && !known {
		x.report(s, Info, "trust", "the host needs an approval that mcpform cannot see",
			"if the server does not show up, "+step)
	}
}
