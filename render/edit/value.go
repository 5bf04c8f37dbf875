package edit

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// Kind is the type of a [Value].
type Kind uint8

// The kinds of value. The zero Value is Absent.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	List
	Object
)

// Value is a piece of a document, whatever its format. Objects keep their order.
type Value struct {
	Kind Kind
	// Text is a string's content, a number in JSON's spelling, "true" or "false".
	Text   string
	Items  []Value
	Fields []Field
}

// Field is one member of an object.
type Field struct {
	Key   string
	Value Value
}

// Str returns a string.
func Str(s string) Value { return Value{Kind: String, Text: s} }

// Boolean returns true or false.
func Boolean(b bool) Value { return Value{Kind: Bool, Text: strconv.FormatBool(b)} }

// Num returns a number, written without a fraction if it is whole.
func Num(f float64) Value { return Value{Kind: Number, Text: strconv.FormatFloat(f, 'f', -1, 64)} }

// Strings returns a list of strings.
func Strings(items []string) Value {
	list := Value{Kind: List, Items: make([]Value, len(items))}
	for i, s := range items {
		list.Items[i] = Str(s)
	}
	return list
}

// Get follows keys through nested objects. The result is Absent if one is missing.
func (v Value) Get(path ...string) Value {
	at := &v
	for _, key := range path {
		i := at.index(key)
		if i < 0 {
			return Value{}
		}
		at = &at.Fields[i].Value
	}
	return *at
}

// With returns a copy of the object v in which path leads to to. Missing objects
// on the way are made. An Absent value removes the key.
func (v Value) With(path []string, to Value) Value {
	if len(path) == 0 {
		return to
	}
	i := v.index(path[0])
	if i < 0 && to.Kind == Absent {
		return v
	}
	out := Value{Kind: Object, Fields: slices.Clone(v.Fields)}
	child := v.Get(path[0]).With(path[1:], to)
	switch {
	case i < 0:
		out.Fields = append(out.Fields, Field{path[0], child})
	case child.Kind == Absent:
		out.Fields = slices.Delete(out.Fields, i, i+1)
	default:
		out.Fields[i].Value = child
	}
	return out
}

func (v *Value) index(key string) int {
	for i := range v.Fields {
		if v.Fields[i].Key == key {
			return i
		}
	}
	return -1
}

// Equal compares by meaning: the order of keys and the spelling of numbers do
// not count.
func (v Value) Equal(w Value) bool { return equal(&v, &w) }

func equal(v, w *Value) bool {
	switch {
	case v.Kind != w.Kind || len(v.Items) != len(w.Items) || len(v.Fields) != len(w.Fields):
		return false
	case v.Kind == Number && v.Text != w.Text:
		a, _, errA := big.ParseFloat(v.Text, 10, 256, big.ToNearestEven)
		b, _, errB := big.ParseFloat(w.Text, 10, 256, big.ToNearestEven)
		return errA == nil && errB == nil && a.Cmp(b) == 0
	}
	for i := range v.Items {
		if !equal(&v.Items[i], &w.Items[i]) {
			return false
		}
	}
	a, b := v.Fields, w.Fields
	for i := range a {
		if a[i].Key != b[i].Key {
			a, b = v.sorted(), w.sorted()
			break
		}
	}
	for i := range a {
		if a[i].Key != b[i].Key || !equal(&a[i].Value, &b[i].Value) {
			return false
		}
	}
	return v.Text == w.Text
}

func (v Value) sorted() []Field {
	return slices.SortedFunc(slices.Values(v.Fields), func(a, b Field) int { return strings.Compare(a.Key, b.Key) })
}

func (v Value) collection() bool { return v.Kind == List || v.Kind == Object }

func (v Value) size() int { return len(v.Items) + len(v.Fields) }
