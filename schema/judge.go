package schema

import (
	"slices"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"

	"github.com/mcpform/mcpform/internal/parallel"
)

// share is a manifest with only some of its connectors, all of one transport.
type share struct {
	root      *node
	transport string
}

// judge has CUE validate the manifest, and records why if it is refused.
func (l *loader) judge(root *node) {
	shares := split(root)
	verdicts, _ := parallel.Map(shares, func(s share) (verdict, _ error) {
		// A narrowed schema is quick, and allows nothing that the whole one refuses.
		narrow := l.schema.narrowed(s.transport)
		if narrow != nil && unify(narrow.schema, s.root.syntax(nil)).Validate(cue.Concrete(true)) == nil {
			return nil, nil
		}
		return unify(l.schema.whole(), s.root.syntax(nil)).Validate(cue.Concrete(true)), nil
	})
	for i, verdict := range verdicts {
		if verdict != nil {
			l.explain(shares[i].root, verdict)
		}
	}
}

// unify unifies #Manifest with plain data, as "cue vet" does with an exported
// manifest. The user's own defaults and definitions have no say by then.
func unify(schema cue.Value, data ast.Expr) cue.Value {
	return lookupDef(schema, "#Manifest").FillPath(cue.Path{}, data)
}

// split makes shares for the cores to judge side by side. They are the same on every machine.
func split(root *node) []share {
	const fewestConnectors, mostShares = 10, 16
	connectors := root.field("connectors")
	if len(connectors.members()) == 0 {
		return []share{{root, string(Stdio)}}
	}
	byTransport := map[string][]*node{}
	for _, connector := range connectors.members() {
		transport := connector.field("server").field("transport").str()
		byTransport[transport] = append(byTransport[transport], connector)
	}
	var shares []share
	size := max(fewestConnectors, len(connectors.members())/mostShares+1)
	for transport, all := range byTransport {
		for some := range slices.Chunk(all, size) {
			fields := slices.Clone(root.children)
			fields[slices.Index(fields, connectors)] = connectors.with(some)
			shares = append(shares, share{root.with(fields), transport})
		}
	}
	return shares
}
