package schema

import (
	"cmp"
	"slices"
	"sync"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
)

// outline is one place in the schema, as far as it can be told without data. It
// supplies defaults and the words for a fault, and decides nothing.
type outline struct {
	value cue.Value
	// label is that of the field or the pattern, if this is one.
	label cue.Selector
	// want says in words what a scalar must be. Items and map values inherit it.
	want string
	// wantKey says the same of the keys, in a map's pattern.
	wantKey string
	// fields are those of a struct, and branches those of a disjunction.
	fields, branches func() []*outline
}

func outlineOf(schema cue.Value, name string) *outline {
	return newOutline(lookupDef(schema, name), cue.Selector{}, "")
}

func newOutline(value cue.Value, label cue.Selector, want string) *outline {
	o := &outline{value: value, label: label, want: want}
	o.fields = sync.OnceValue(func() (all []*outline) {
		fields, err := value.Fields(cue.Optional(true), cue.Patterns(true))
		for err == nil && fields.Next() {
			field := newOutline(fields.Value(), fields.Selector(), cmp.Or(attribute(fields.Value(), "want"), want))
			field.wantKey = attribute(value, "key")
			all = append(all, field)
		}
		return all
	})
	o.branches = sync.OnceValue(func() (all []*outline) {
		if op, operands := value.Eval().Expr(); op == cue.OrOp {
			for _, operand := range operands {
				all = append(all, newOutline(operand, label, want))
			}
		}
		return all
	})
	return o
}

func attribute(v cue.Value, name string) string {
	attr := v.Attribute(name)
	text, _ := attr.String(0) // absent is empty
	return text
}

// name is empty for anything but a field.
func (o *outline) name() string {
	if o.label == (cue.Selector{}) || o.label.ConstraintType() == cue.PatternConstraint {
		return ""
	}
	return o.label.Unquoted()
}

// allFields lists the named fields of a struct, or of all branches of a disjunction.
func (o *outline) allFields() []*outline {
	all := slices.Clone(o.fields())
	for _, branch := range o.branches() {
		all = append(all, branch.fields()...)
	}
	return slices.DeleteFunc(all, func(field *outline) bool { return field.name() == "" })
}

// named finds a field by its name, and a map's pattern by "".
func named(fields []*outline, name string) *outline {
	if i := slices.IndexFunc(fields, func(field *outline) bool { return field.name() == name }); i >= 0 {
		return fields[i]
	}
	return nil
}

func names(fields []*outline) []string {
	var all []string
	for _, field := range fields {
		if !slices.Contains(all, field.name()) {
			all = append(all, field.name())
		}
	}
	return all
}

// item outlines the item of a list at an index.
func (o *outline) item(index int) *outline {
	item := o.value.LookupPath(cue.MakePath(cue.Index(index)))
	if !item.Exists() {
		item = o.value.LookupPath(cue.MakePath(cue.AnyIndex))
	}
	return newOutline(item, o.label, o.want)
}

func (o *outline) required() bool { return o.label.ConstraintType() == cue.RequiredConstraint }

// tag names the field that tells the branches of a disjunction apart, such as a
// server's transport. It is required, and has only some values.
func (o *outline) tag() string {
	for _, field := range o.allFields() {
		if field.required() && field.choices() != nil {
			return field.name()
		}
	}
	return ""
}

// pick returns the branch of a disjunction that CUE leaves once the tag has this
// value, or nil if it leaves none.
func (o *outline) pick(tag, value string) *outline {
	if branch := o.value.FillPath(cue.MakePath(cue.Str(tag)), value); branch.Validate() == nil {
		return newOutline(branch, o.label, "")
	}
	return nil
}

// choices lists the strings that an enumeration allows.
func (o *outline) choices() []string {
	if text, err := o.value.String(); err == nil && o.branches() == nil {
		return []string{text}
	}
	var all []string
	for _, branch := range o.branches() {
		all = append(all, branch.choices()...)
	}
	return all
}

// allows asks CUE whether data can stand here.
func (o *outline) allows(data ast.Expr) bool {
	return o.value.FillPath(cue.Path{}, data).Err() == nil
}
