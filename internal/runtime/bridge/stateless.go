package bridge

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/http/httpguts"

	"github.com/mcpform/mcpform/internal/runtime/jsonrpc"
)

// maxToolPages stops a server whose list of tools never ends.
const maxToolPages = 100

// sendStateless sends a message of protocol 2026-07-28 or later.
func (s *streamable) sendStateless(ctx context.Context, out outgoing) error {
	if answer := out.answer; out.Method == jsonrpc.ListTools {
		out.answer = func(m *message) { answer(m.KeepTools(s.learnTool)) }
	}
	h := s.statelessHeader(out.message)
	err := s.post(ctx, out, h.Clone())
	refusal := statusOf(err)
	mismatch := refusal.code == http.StatusBadRequest && refusal.rpcCode() == jsonrpc.CodeHeaderMismatch
	if !mismatch || out.Method != jsonrpc.CallTool {
		return err
	}
	// If the tool does want other headers, the server turned the call away unrun.
	// The host knows the tool from a cache, or its schema has changed.
	if err := s.listTools(ctx, out.Params.Get("_meta").Raw); err != nil {
		return err
	}
	if fresh := s.statelessHeader(out.message); !maps.EqualFunc(h, fresh, slices.Equal) {
		return s.post(ctx, out, fresh)
	}
	return err
}

// namedBy holds the parameter that a method has in the Mcp-Name header.
var namedBy = map[string]string{
	jsonrpc.CallTool: "name", "prompts/get": "name", "resources/read": "uri",
	"tasks/get": "taskId", "tasks/update": "taskId", "tasks/cancel": "taskId",
}

func (s *streamable) statelessHeader(m *message) http.Header {
	h := http.Header{headerVersion: {m.Version()}, "Mcp-Method": {m.Method}}
	if param, ok := namedBy[m.Method]; ok {
		h.Set("Mcp-Name", headerValue(m.Params.Get(param).Str))
	}
	if m.Method == jsonrpc.CallTool {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, mirror := range s.mirrors[m.Params.Get("name").Str] {
			if value, ok := mirror.value(m.Params.Get("arguments")); ok {
				h.Set("Mcp-Param-"+mirror.header, headerValue(value))
			}
		}
	}
	return h
}

// headerValue wraps in base64 what a header could not carry unchanged.
func headerValue(s string) string {
	const prefix, suffix = "=?base64?", "?="
	if strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) || strings.TrimSpace(s) != s ||
		strings.HasPrefix(s, prefix) && strings.HasSuffix(s, suffix) {
		return prefix + base64.StdEncoding.EncodeToString([]byte(s)) + suffix
	}
	return s
}

// listTools reads the server's tools, in the name of the host that sent meta.
func (s *streamable) listTools(ctx context.Context, meta string) error {
	page := ""
	for range maxToolPages {
		answer, err := deliver(ctx, s, ownRequest(jsonrpc.ListTools, `{"_meta":`+meta+page+`}`))
		if err != nil {
			return err
		}
		next := answer.Result.Get("nextCursor")
		if next.Str == "" {
			break
		}
		page = `,"cursor":` + next.Raw
	}
	return nil
}

// learnTool notes which arguments a listed tool wants in headers. It reports false
// if those wishes are invalid, since the specification then has the tool left out.
func (s *streamable) learnTool(tool gjson.Result) bool {
	var found mirrors
	name := tool.Get("name").Str
	if err := found.walk(tool.Get("inputSchema"), nil, true); err != nil {
		s.link.conn.warn(fmt.Sprintf("left out the tool %q", name), err)
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mirrors[name] = found
	return true
}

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
