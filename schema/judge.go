package schema

import (
	"runtime"
	"slices"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"

	"github.com/mcpform/mcpform/internal/parallel"
)

// share is a manifest with only some of its connectors, all of one transport.
type share struct {
	root      *node
	transport string
	valid     bool
}

// judge has CUE validate the manifest, and records why if it is refused.
func (l *loader) judge(root *node) {
	shares := split(root)
	queue := make(chan *share, len(shares))
	for _, s := range shares {
		queue <- s
	}
	close(queue)
	// Each core judges one share at a time and keeps only the verdict, since CUE needs much memory for it.
	_ = parallel.Each(make([]struct{}, runtime.GOMAXPROCS(0)), func(struct{}) error {
		for s := range queue {
			s.valid = l.schema.allows(s)
		}
		return nil
	})
	for _, s := range shares {
		if !s.valid {
			l.explain(s.root)
		}
	}
}

func (d *definition) allows(s *share) bool {
	// A narrowed schema is quick, and allows nothing that the whole one refuses.
	narrow := d.narrowed(s.transport)
	return narrow != nil && validate(narrow.schema, s.root) == nil || validate(d.whole(), s.root) == nil
}

func validate(schema cue.Value, root *node) error {
	return unify(schema, root.syntax(nil)).Validate(cue.Concrete(true))
}

// unify unifies #Manifest with plain data, as "cue vet" does with an exported
// manifest. The user's own defaults and definitions have no say by then.
func unify(schema cue.Value, data ast.Expr) cue.Value {
	return lookupDef(schema, "#Manifest").FillPath(cue.Path{}, data)
}

// split makes shares for the cores to judge side by side. They are the same on every machine.
func split(root *node) []*share {
	connectors := root.field("connectors")
	if len(connectors.members()) == 0 {
		return []*share{{root: root, transport: string(Stdio)}}
	}
	byTransport := map[string][]*node{}
	for _, connector := range connectors.members() {
		transport := connector.field("server").field("transport").str()
		byTransport[transport] = append(byTransport[transport], connector)
	}
	var shares []*share
	// Each share repeats the other fields, of which only the secrets can be many.
	size := max(10, len(root.field("secrets").members()))
	for transport, all := range byTransport {
		for some := range slices.Chunk(all, size) {
			fields := slices.Clone(root.children)
			fields[slices.Index(fields, connectors)] = connectors.with(some)
			shares = append(shares, &share{root: root.with(fields), transport: transport})
		}
	}
	return shares
}
