package oauth

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mcpform/mcpform/internal/cmdline"
)

// Target is a server that has a login of its own.
type Target struct {
	// Name is the connector's id, and the host whose override has this URL, if any.
	Name string
	Spec cmdline.Serve
}

// Targets returns one for each URL at which a connector uses OAuth. It takes the
// connector's servers by host, with the one for all other hosts under "".
func Targets(servers map[string]cmdline.Serve) ([]Target, error) {
	var targets []Target
	for _, host := range slices.Sorted(maps.Keys(servers)) {
		spec := servers[host]
		sameURL := func(t Target) bool { return t.Spec.URL.String() == spec.URL.String() }
		switch {
		case !spec.OAuth || slices.ContainsFunc(targets, sameURL):
		case host == "":
			targets = append(targets, Target{spec.Connector, spec})
		default:
			targets = append(targets, Target{spec.Connector + " on " + host, spec})
		}
	}
	if len(targets) == 0 {
		return nil, fmt.Errorf(`connector %q has no login; that takes a remote server with auth: {type: "oauth"}`,
			servers[""].Connector)
	}
	return targets, nil
}
