package edit

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"
)

var (
	errNotUTF8   = errors.New("it holds text that is not UTF-8")
	errWrongName = errors.New("its value does not carry that name")
)

// MarshalJSON writes v with its keys in order. JSON cannot spell Absent, so that
// becomes null: tag a field that may be Absent with omitzero.
func (v Value) MarshalJSON() ([]byte, error) {
	if v.IsZero() {
		return []byte("null"), nil
	}
	if err := v.checkWritable(JSON, 0); err != nil {
		return nil, err
	}
	return compactJSON.appendInline(nil, &v), nil
}

// UnmarshalJSON reads a value, keeping the order of keys and the spelling of numbers.
func (v *Value) UnmarshalJSON(data []byte) error {
	d, err := Parse(JSON, data)
	if err != nil {
		return err
	}
	*v = d.root.value()
	return nil
}

// IsZero reports whether v is Absent.
func (v Value) IsZero() bool { return v.Kind == Absent }

// checkWritable checks that format can spell v, which lies inside depth lists and objects.
func (v Value) checkWritable(format Format, depth int) error {
	switch {
	case v.Kind == Absent || v.Kind > Object:
		return errors.New("it holds an absent value")
	case v.Kind == Null && format == TOML:
		return errors.New("it holds null, which TOML cannot spell")
	case v.Kind == Number && !isJSONNumber(v.Text), v.Kind == Bool && v.Text != "true" && v.Text != "false":
		return errors.New("it holds a malformed number or boolean")
	case !utf8.ValidString(v.Text):
		return errNotUTF8
	case v.collection() && depth >= MaxDepth:
		return fmt.Errorf("it is nested deeper than the limit of %d levels", MaxDepth)
	}
	for _, it := range v.Items {
		if err := it.checkWritable(format, depth+1); err != nil {
			return err
		}
	}
	for _, f := range v.Fields {
		if !utf8.ValidString(f.Key) {
			return errNotUTF8
		}
		if err := f.Value.checkWritable(format, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func isJSONNumber(text string) bool {
	return strings.Trim(text, digits+"+-.eE") == "" && json.Valid([]byte(text))
}

// readNumber turns a TOML or YAML number into JSON's spelling, if it has one.
func (n *node) readNumber() {
	text := strings.TrimPrefix(strings.ReplaceAll(n.text, "_", ""), "+")
	if isJSONNumber(text) {
		n.kind, n.text = Number, text
	} else if i, ok := new(big.Int).SetString(text, 0); ok {
		n.kind, n.text = Number, i.String()
	} else if f, err := strconv.ParseFloat(text, 64); err == nil && !math.IsInf(f, 0) && !math.IsNaN(f) {
		n.kind, n.text = Number, Num(f).Text
	}
}
