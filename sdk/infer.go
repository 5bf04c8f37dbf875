package sdk

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func inputSchema(t reflect.Type) (*jsonschema.Resolved, error) {
	schema, err := infer(t)
	switch {
	case err != nil:
		return nil, fmt.Errorf("its input has no JSON schema: %w", err)
	case schema.Type == "" && (schema.Types == nil || slices.Contains(schema.Types, "object")):
		schema.Type, schema.Types = "object", nil // the type takes any JSON, and arguments are always an object
	case schema.Type != "object":
		return nil, fmt.Errorf("its input is %s; use a struct or a map, and struct{} for no arguments", t)
	}
	return schema.Resolve(nil)
}

// outputSchema is nil unless t is a struct that a schema can describe. A tool
// needs none, so one with a recursive result goes without.
func outputSchema(t reflect.Type) *jsonschema.Schema {
	t = pointee(t)
	if t.Kind() != reflect.Struct || t == reflect.TypeFor[mcp.CallToolResult]() {
		return nil
	}
	schema, err := infer(t)
	if err != nil || schema.Type != "object" {
		return nil
	}
	admitNilMaps(schema)
	return schema
}

func infer(t reflect.Type) (*jsonschema.Schema, error) {
	forms := ownForms{}
	if err := forms.find(t); err != nil {
		return nil, err
	}
	return jsonschema.ForType(pointee(t), &jsonschema.ForOptions{TypeSchemas: forms})
}

// ownForms describes the types whose JSON is not their Go structure, such as a
// UUID, which the library would call an array of numbers. Others that were seen are nil.
type ownForms map[reflect.Type]*jsonschema.Schema

func (forms ownForms) find(t reflect.Type) error {
	t = pointee(t)
	if _, seen := forms[t]; seen {
		return nil
	}
	forms[t] = nil
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		forms[t] = &jsonschema.Schema{Type: "string", Format: "date-time"}
	case implements[json.Marshaler](t), implements[json.Unmarshaler](t), t == reflect.TypeFor[json.Number]():
		forms[t] = &jsonschema.Schema{Types: []string{"null", "boolean", "number", "string", "array", "object"}}
	case implements[encoding.TextMarshaler](t), implements[encoding.TextUnmarshaler](t):
		forms[t] = &jsonschema.Schema{Type: "string"}
	case kind == reflect.Slice && t.Elem() == reflect.TypeFor[byte]():
		forms[t] = &jsonschema.Schema{Types: []string{"null", "string"}, ContentEncoding: "base64"}
	case kind == reflect.Slice, kind == reflect.Array, kind == reflect.Map:
		return forms.find(t.Elem())
	case kind == reflect.Struct:
		for field := range t.Fields() {
			if err := forms.findInField(field); err != nil {
				return fmt.Errorf("field %s: %w", field.Name, err)
			}
		}
	}
	return nil
}

// findInField refuses what the library would describe wrongly.
func (forms ownForms) findInField(field reflect.StructField) error {
	tag := strings.Split(field.Tag.Get("json"), ",")
	switch {
	case field.Anonymous && (tag[0] != "" || field.Type.Kind() != reflect.Struct):
		return errors.New("only a struct without a json name can be embedded; give the field a name of its own")
	case !field.Anonymous && !field.IsExported(), slices.Equal(tag, []string{"-"}):
		return nil
	case slices.Contains(tag[1:], "string"):
		return errors.New(`the json option "string" is not supported; make the field a string`)
	}
	return forms.find(field.Type)
}

// admitNilMaps allows null for each map, or a client would refuse a result with a nil one.
func admitNilMaps(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	// A struct's schema forbids further properties, by way of "not".
	if values := s.AdditionalProperties; s.Type == "object" && values != nil && values.Not == nil {
		s.Type, s.Types = "", []string{"null", "object"}
	}
	admitNilMaps(s.Items)
	admitNilMaps(s.AdditionalProperties)
	for _, property := range s.Properties {
		admitNilMaps(property)
	}
}

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

func pointee(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}
