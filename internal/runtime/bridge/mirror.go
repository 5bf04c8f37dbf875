package bridge

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/segmentio/encoding/json"
	"golang.org/x/net/http/httpguts"
)

const mirrorKeyword = "x-mcp-header"

// mirror is a tool's argument that is also sent as a header.
type mirror struct {
	path   []string
	header string
}

type object = map[string]json.RawMessage

// findMirrors reads the x-mcp-header annotations of an input schema.
func findMirrors(schema json.RawMessage) ([]mirror, error) {
	var found mirrors
	err := found.walk(schema, nil, true)
	return found, err
}

type mirrors []mirror

// walk visits a schema or a list of them. An annotation counts only if it is
// reachable, which is to say through "properties" alone.
func (found *mirrors) walk(raw json.RawMessage, path []string, reachable bool) error {
	if !bytes.Contains(raw, []byte(mirrorKeyword)) {
		return nil
	}
	list, _ := decode[[]json.RawMessage](raw)
	for _, item := range list {
		if err := found.walk(item, path, false); err != nil {
			return err
		}
	}
	schema, _ := decode[object](raw)
	for keyword, value := range schema {
		var err error
		switch keyword {
		case mirrorKeyword:
			err = found.add(schema, path, reachable)
		case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
			named, _ := decode[object](value)
			for name, child := range named {
				if err := found.walk(child, append(slices.Clip(path), name), reachable && keyword == "properties"); err != nil {
					return err
				}
			}
		case "const", "default", "enum", "examples": // data, not schemas
		default:
			err = found.walk(value, path, false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (found *mirrors) add(schema object, path []string, reachable bool) error {
	header, _ := decode[string](schema[mirrorKeyword])
	fault := ""
	switch {
	case !reachable || len(path) == 0:
		fault = "is not on a plain property"
	case !httpguts.ValidHeaderFieldName(header):
		fault = "is not a header name"
	case !primitive(schema["type"]):
		fault = "is on a property that is not a string, an integer or a boolean"
	case slices.ContainsFunc(*found, func(m mirror) bool { return strings.EqualFold(m.header, header) }):
		fault = "is used twice"
	default:
		*found = append(*found, mirror{path, header})
		return nil
	}
	return fmt.Errorf("its %s %q %s", mirrorKeyword, header, fault)
}

// primitive reports whether a schema's type, null aside, fits in a header.
func primitive(raw json.RawMessage) bool {
	types, _ := decode[[]string](raw)
	if one, ok := decode[string](raw); ok {
		types = []string{one}
	}
	types = slices.DeleteFunc(types, func(t string) bool { return t == "null" })
	return len(types) == 1 && slices.Contains([]string{"string", "integer", "boolean"}, types[0])
}

// value returns the argument as text, if the call has it.
func (m mirror) value(arguments json.RawMessage) (string, bool) {
	for _, name := range m.path {
		fields, _ := decode[object](arguments)
		arguments = fields[name]
	}
	value, _ := decode[any](arguments)
	switch v := value.(type) {
	case string:
		return v, true
	case bool:
		return strconv.FormatBool(v), true
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64), math.Abs(v) < 1<<53
	}
	return "", false
}
