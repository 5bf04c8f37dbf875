package schema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/mcpform/mcpform/internal/parallel"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/parser"
)

// node is a piece of the user's evaluated manifest. It keeps the CUE value for
// its position. Its methods accept nil, which stands for an absent field, and
// yield zero for a value of the wrong kind, so decoding goes on past a fault.
type node struct {
	value cue.Value
	// kind is BottomKind for a value whose fault is already recorded.
	kind cue.Kind
	// name is the field's, if the node is one.
	name string
	// text is a string's content, or another scalar as CUE prints it.
	text     string
	children []*node
	// isDefault is set for a default from the schema.
	isDefault bool
}

// read fills in a node that has only its value and name.
func (l *loader) read(n *node, depth int) *node {
	v, _ := n.value.Default()
	n.value = v
	if depth > MaxDepth {
		l.fail(n, "%v: nested more than %d levels deep", ErrLimit, MaxDepth)
		return n
	}
	n.kind = v.Kind()
	switch n.kind {
	case cue.StringKind:
		n.text, _ = v.String()
	case cue.BoolKind:
		b, _ := v.Bool()
		n.text = strconv.FormatBool(b)
	case cue.ListKind:
		for items, _ := v.List(); items.Next(); {
			n.children = append(n.children, l.read(&node{value: items.Value()}, depth+1))
		}
	case cue.StructKind:
		l.fields(n, depth)
	case cue.BottomKind:
		l.broken(n, depth)
	default:
		n.text = fmt.Sprint(v)
	}
	return n
}

func (l *loader) fields(n *node, depth int) {
	fields, err := n.value.Fields(cue.Optional(true))
	for err == nil && fields.Next() {
		switch selector := fields.Selector(); {
		case selector.LabelType() == cue.IndexLabel: // of a list with a fault
			n.children = append(n.children, &node{value: fields.Value()})
		case selector.ConstraintType() == cue.OptionalConstraint:
		case selector.ConstraintType() == cue.RequiredConstraint:
			l.cueFaults(fields.Value().Validate(cue.Concrete(true)))
			l.fail(n, "%q is required by the constraint at %s; add it", selector.Unquoted(), fields.Value().Pos())
		case depth == 0 && selector.Unquoted() == policyField:
			l.readPolicy(fields.Value())
		default:
			n.children = append(n.children, &node{value: fields.Value(), name: selector.Unquoted()})
		}
	}
	l.readChildren(n, depth+1)
}

// readChildren shares many fields out among the cores, since CUE sorts the fields
// of each struct anew, which takes as long as evaluating them. Its errors, unlike
// its values, are not safe to share.
func (l *loader) readChildren(n *node, depth int) {
	const least = 32
	read := func(l *loader, some []*node) {
		for _, child := range some {
			l.read(child, depth)
		}
	}
	if len(n.children) <= least || l.helping || n.value.Validate(cue.Concrete(true)) != nil {
		read(l, n.children)
		return
	}
	faults, _ := parallel.Map(parallel.Shares(n.children, least), func(some []*node) ([]*Fault, error) {
		helper := &loader{files: l.files, sources: maps.Clone(l.sources), helping: true}
		read(helper, some)
		return helper.faults, nil
	})
	l.faults = append(l.faults, slices.Concat(faults...)...)
}

// broken records why a value is not concrete. A fault in one field makes its
// whole struct an error, so the other fields are read all the same.
func (l *loader) broken(n *node, depth int) {
	before := len(l.faults)
	l.fields(n, depth)
	if len(l.faults) > before && !slices.ContainsFunc(n.children, func(c *node) bool { return c.name == "" }) {
		n.kind = cue.StructKind
	}
	if n.value.Err() != nil {
		l.cueFaults(n.value.Validate(cue.Concrete(true)))
	}
	if len(l.faults) == before {
		l.fail(n, "has no value yet, only the constraint %v; give it one", n.value)
	}
}

func (n *node) is(kind cue.Kind) bool { return n != nil && n.kind == kind }

func (n *node) field(name string) *node {
	if i := slices.IndexFunc(n.members(), func(c *node) bool { return c.name == name }); i >= 0 {
		return n.children[i]
	}
	return nil
}

func (n *node) members() []*node {
	if !n.is(cue.StructKind) {
		return nil
	}
	return n.children
}

func (n *node) items() []*node {
	if !n.is(cue.ListKind) {
		return nil
	}
	return n.children
}

func (n *node) str() string {
	if !n.is(cue.StringKind) {
		return ""
	}
	return n.text
}

// strs is nil only for an absent list.
func (n *node) strs() []string {
	if n == nil {
		return nil
	}
	texts := make([]string, len(n.items()))
	for i, item := range n.items() {
		texts[i] = item.str()
	}
	return texts
}

func (n *node) isTrue() bool { return n.is(cue.BoolKind) && n.text == "true" }

func (n *node) milliseconds() time.Duration {
	if !n.is(cue.IntKind) {
		return 0
	}
	i, _ := n.value.Int64() // the schema bounds it
	return time.Duration(i) * time.Millisecond
}

// with returns a copy of n that has other children.
func (n *node) with(children []*node) *node {
	other := *n
	other.children = children
	return &other
}

// withDefaults returns a struct with those of the defaults added that it has no field for.
func (n *node) withDefaults(defaults []*node) *node {
	lacking := slices.DeleteFunc(slices.Clone(defaults), func(field *node) bool { return n.field(field.name) != nil })
	return n.with(slices.Concat(n.children, lacking))
}

// at follows the path of a CUE error as far as the user wrote it, and returns
// what is left of it. It skips the schema's own labels, and looks for a node's
// fields in its entry of merged, if it has one.
func (n *node) at(path []string, merged map[*node]*node) (*node, []string) {
	path = slices.DeleteFunc(slices.Clone(path), func(label string) bool { return label[0] == '_' || label[0] == '#' })
	for i, label := range path {
		if name, err := literal.Unquote(label); err == nil {
			label = name
		}
		next := cmp.Or(merged[n], n).field(label)
		if index, err := strconv.Atoi(label); err == nil && index < len(n.items()) {
			next = n.items()[index]
		}
		if next == nil || next.isDefault {
			return n, path[i:]
		}
		n = next
	}
	return n, nil
}

// syntax returns n as plain data. A node in replaced gives way to its entry
// there, and a nil entry leaves a field out.
func (n *node) syntax(replaced map[*node]ast.Expr) ast.Expr {
	if other, ok := replaced[n]; ok {
		return other
	}
	switch n.kind {
	case cue.StructKind:
		data := &ast.StructLit{}
		for _, child := range n.children {
			if value := child.syntax(replaced); value != nil {
				data.Elts = append(data.Elts, &ast.Field{Label: ast.NewString(child.name), Value: value})
			}
		}
		return data
	case cue.ListKind:
		data := &ast.ListLit{}
		for _, item := range n.children {
			data.Elts = append(data.Elts, item.syntax(replaced))
		}
		return data
	case cue.StringKind:
		return ast.NewString(n.text)
	case cue.BoolKind:
		return ast.NewBool(n.isTrue())
	case cue.BottomKind:
		return &ast.BottomLit{}
	}
	data, _ := parser.ParseExpr("", n.text) // CUE printed it
	return data
}
