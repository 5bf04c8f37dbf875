package bridge

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/http/httpguts"
)

const mirrorKeyword = "x-mcp-header"

// mirror is a tool's argument that is also sent as a header.
type mirror struct {
	path   []string
	header string
}

type mirrors []mirror

// walk gathers the annotations of a schema or a list of them. One counts only if it
// is reachable, which is to say through "properties" alone.
func (found *mirrors) walk(schema gjson.Result, path []string, reachable bool) error {
	if schema.Type != gjson.JSON || !strings.Contains(schema.Raw, mirrorKeyword) {
		return nil
	}
	var errs []error
	for keyword, value := range schema.ForEach {
		switch keyword.Str {
		case mirrorKeyword:
			errs = append(errs, found.add(value.Str, schema.Get("type"), path, reachable))
		case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
			for name, child := range value.Map() {
				inner := append(slices.Clip(path), name)
				errs = append(errs, found.walk(child, inner, reachable && keyword.Str == "properties"))
			}
		case "const", "default", "enum", "examples": // data, not schemas
		default:
			errs = append(errs, found.walk(value, path, false))
		}
	}
	return cmp.Or(errs...)
}

func (found *mirrors) add(header string, types gjson.Result, path []string, reachable bool) error {
	fault := ""
	switch {
	case !reachable || len(path) == 0:
		fault = "is not on a plain property"
	case !httpguts.ValidHeaderFieldName(header):
		fault = "is not a header name"
	case !primitive(types):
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
func primitive(types gjson.Result) bool {
	list := slices.DeleteFunc(types.Array(), func(t gjson.Result) bool { return t.Str == "null" })
	return len(list) == 1 && slices.Contains([]string{"string", "integer", "boolean"}, list[0].Str)
}

// value returns the argument as text, if the call has it.
func (m mirror) value(arguments gjson.Result) (string, bool) {
	v := arguments
	for _, name := range m.path {
		v = v.Map()[name]
	}
	if v.Type == gjson.Number {
		return strconv.FormatFloat(v.Num, 'f', -1, 64), math.Abs(v.Num) < 1<<53
	}
	return v.String(), v.Type == gjson.String || v.IsBool()
}
