package bridge

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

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
