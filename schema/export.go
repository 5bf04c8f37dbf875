package schema

import (
	"encoding/json"

	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/encoding/jsonschema"
)

// JSONSchema returns the schema as JSON Schema, for editors of JSON and YAML manifests.
// It lacks the rules between fields, which CUE cannot export.
func JSONSchema() ([]byte, error) {
	manifest := lookupDef(build(withoutRules(parseSchema(source, parser.ParseComments))), "#Manifest")
	syntax, err := jsonschema.Generate(manifest, nil)
	if err != nil {
		return nil, err
	}
	text, err := json.MarshalIndent(cuecontext.New().BuildExpr(syntax), "", "  ")
	return append(text, '\n'), err
}
