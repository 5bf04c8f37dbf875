package sdk

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"runtime/debug"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Tool is a function that a model can call. Several servers may share one.
type Tool struct {
	spec  mcp.Tool
	input *jsonschema.Resolved
	run   func(ctx context.Context, arguments []byte) (any, error)
	err   error
}

// A ToolOption configures [NewTool].
type ToolOption func(*Tool)

// ReadOnly declares that a tool changes nothing. Claude then runs its calls side
// by side, and hosts may skip asking the user.
func ReadOnly() ToolOption {
	return func(t *Tool) { t.spec.Annotations = &mcp.ToolAnnotations{ReadOnlyHint: true} }
}

// NewTool makes a tool of a function, which must be safe for concurrent use.
//
// In is a struct or a map, and gives the input schema. A field is required unless
// its json tag says omitempty or omitzero, and a jsonschema tag describes it.
//
// A string result is text, a struct or a map is structured output, an
// [mcp.CallToolResult] is passed on as it is, and anything else is text in JSON.
// Invalid arguments, an error and a panic each become an error result for the model.
//
// A fault in the definition is reported by the server that gets the tool.
func NewTool[In, Out any](
	name, description string, handler func(context.Context, In) (Out, error), options ...ToolOption,
) *Tool {
	t := &Tool{spec: mcp.Tool{Name: name, Description: description}}
	for _, option := range options {
		option(t)
	}
	t.run = func(ctx context.Context, arguments []byte) (any, error) {
		var in In
		if err := t.decode(arguments, &in); err != nil {
			return nil, fmt.Errorf("invalid arguments: %w", err)
		}
		return handler(ctx, in)
	}
	forbidden := func(r rune) bool { return !isNameRune(r) && r != '.' }
	switch {
	case name == "" || len(name) > 128 || strings.ContainsFunc(name, forbidden):
		t.err = errors.New(`a name is 1 to 128 ASCII letters, digits, ".", "-" and "_"`)
	case handler == nil:
		t.err = errors.New("the handler is nil")
	default:
		t.input, t.err = inputSchema(reflect.TypeFor[In]())
	}
	if t.err != nil {
		return t
	}
	t.spec.InputSchema = t.input.Schema()
	if output := outputSchema(reflect.TypeFor[Out]()); output != nil {
		t.spec.OutputSchema = output
	}
	return t
}

// decode fills in from the caller's own bytes. The library's typed tools decode
// what they validated, which has been through float64 and lost large integers.
func (t *Tool) decode(arguments []byte, in any) error {
	if len(arguments) == 0 || string(arguments) == "null" {
		arguments = []byte("{}")
	}
	var loose any
	if err := json.Unmarshal(arguments, &loose); err != nil {
		return err
	}
	if err := t.input.Validate(loose); err != nil {
		return err
	}
	return json.Unmarshal(arguments, in)
}

func (t *Tool) call(ctx context.Context, request *mcp.CallToolRequest) (result *mcp.CallToolResult, _ error) {
	ctx, release := callContext(ctx)
	defer release()
	defer func() {
		if cause := recover(); cause != nil {
			slog.ErrorContext(ctx, "tool panicked", "tool", t.spec.Name, "panic", cause, "stack", string(debug.Stack()))
			result = errorResult(fmt.Errorf("tool %s panicked: %v", t.spec.Name, cause))
		}
	}()
	out, err := t.run(ctx, request.Params.Arguments)
	if err == nil {
		result, err = t.result(out)
	}
	if err != nil {
		return errorResult(err), nil
	}
	return result, nil
}

func (t *Tool) result(out any) (*mcp.CallToolResult, error) {
	switch out := out.(type) {
	case nil:
		return &mcp.CallToolResult{}, nil
	case mcp.CallToolResult:
		return ownResult(out)
	case *mcp.CallToolResult:
		if out == nil {
			return &mcp.CallToolResult{}, nil
		}
		return ownResult(*out)
	}
	if value := reflect.ValueOf(out); value.Kind() == reflect.String {
		return textResult(value.String()), nil
	}
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false) // a model reads it, not a browser
	if err := encoder.Encode(out); err != nil {
		return nil, unencodable(err)
	}
	text := bytes.TrimSpace(buffer.Bytes())
	result := textResult(string(text))
	switch {
	case text[0] == '{':
		result.StructuredContent = json.RawMessage(text)
	case t.spec.OutputSchema != nil:
		return nil, errors.New("the tool returned neither a result nor an error")
	}
	return result, nil
}

// ownResult takes a copy, since the library adds to a result that a handler may
// share between calls. One that the library cannot encode would get no answer.
func ownResult(result mcp.CallToolResult) (*mcp.CallToolResult, error) {
	result.Meta = maps.Clone(result.Meta)
	if _, err := json.Marshal(&result); err != nil {
		return nil, unencodable(err)
	}
	return &result, nil
}

func unencodable(err error) error { return fmt.Errorf("the tool's result has no JSON form: %w", err) }

func textResult(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

func errorResult(err error) *mcp.CallToolResult {
	result := textResult(err.Error())
	result.IsError = true
	return result
}
