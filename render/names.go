package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpform/mcpform/hosts"
)

// names maps a name, as one host sees it, to the connector that has it.
type names map[[2]string]string

// claim returns why a connector's id will not do on a host, and the way out. Both are empty if it will.
func (taken names) claim(h *hosts.Host, id string) (reason, fix string) {
	rules := &h.Names
	if slices.Contains(rules.Reserved, id) {
		return "the host reserves this name", "rename the connector"
	}
	if rules.Valid != nil && !rules.Valid.Matches(id) {
		return fmt.Sprintf("the host takes only %s in a name", rules.Rule), "rename the connector"
	}
	if !rules.Lower && rules.Folded == nil && rules.Cut == 0 {
		return "", ""
	}
	seen := id
	if rules.Lower {
		seen = strings.ToLower(id)
	}
	if rules.Folded.Matches(seen) {
		seen = rules.Folded.Regexp().ReplaceAllString(seen, "\x00")
	}
	if rules.Cut > 0 && len(seen) > rules.Cut {
		seen = seen[:rules.Cut]
	}
	key := [2]string{h.ID, seen}
	if other, collides := taken[key]; collides {
		return fmt.Sprintf("the host cannot tell this name from %q", other), "rename one of them"
	}
	taken[key] = id
	return "", ""
}
