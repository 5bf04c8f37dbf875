package bridge

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/segmentio/encoding/json"
)

// maxToolPages stops a server whose list of tools never ends.
const maxToolPages = 100

type toolList struct {
	Tools []json.RawMessage `json:"tools"`
	Next  string            `json:"nextCursor"`
}

// sendStateless sends a message of protocol 2026-07-28 or later.
func (s *streamable) sendStateless(ctx context.Context, out outgoing) error {
	if answer := out.answer; out.Method == methodListTools {
		out.answer = func(m *message) { answer(s.learnTools(m)) }
	}
	h := s.statelessHeader(out.message)
	err := s.post(ctx, out, h.Clone())
	status, refused := errors.AsType[*statusError](err)
	if !refused || status.code != http.StatusBadRequest || !status.is(codeHeaderMismatch) || out.Method != methodCallTool {
		return err
	}
	// If the tool does want other headers, the server turned the call away unrun.
	// The host knows the tool from a cache, or its schema has changed.
	if err := s.listTools(ctx, out.params().Meta); err != nil {
		return err
	}
	if fresh := s.statelessHeader(out.message); !maps.EqualFunc(h, fresh, slices.Equal) {
		return s.post(ctx, out, fresh)
	}
	return err
}

func (s *streamable) statelessHeader(m *message) http.Header {
	p := m.params()
	h := http.Header{headerVersion: {m.version()}, headerMethod: {m.Method}}
	switch m.Method {
	case "resources/read":
		h.Set(headerName, headerValue(p.URI))
	case "prompts/get":
		h.Set(headerName, headerValue(p.Name))
	case "tasks/get", "tasks/update", "tasks/cancel":
		h.Set(headerName, headerValue(p.TaskID))
	case methodCallTool:
		h.Set(headerName, headerValue(p.Name))
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, mirror := range s.mirrors[p.Name] {
			if value, ok := mirror.value(p.Arguments); ok {
				h.Set(headerParam+mirror.header, headerValue(value))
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

// listTools reads the server's tools for the bridge's own use.
func (s *streamable) listTools(ctx context.Context, meta json.RawMessage) error {
	page := ""
	for range maxToolPages {
		answer, err := ask(ctx, s, request(quote("mcpform-tools"), methodListTools, fmt.Appendf(nil, `{"_meta":%s%s}`, meta, page)))
		if err != nil {
			return err
		}
		list, _ := decode[toolList](answer.Result)
		if list.Next == "" {
			break
		}
		page = `,"cursor":` + string(quote(list.Next))
	}
	return nil
}

// learnTools notes which arguments each listed tool wants in headers. It
// returns the answer without the tools whose wishes are invalid, as the
// specification requires.
func (s *streamable) learnTools(answer *message) *message {
	list, _ := decode[toolList](answer.Result)
	var kept [][]byte
	for _, raw := range list.Tools {
		tool, _ := decode[struct {
			Name   string          `json:"name"`
			Schema json.RawMessage `json:"inputSchema"`
		}](raw)
		mirrors, err := findMirrors(tool.Schema)
		if err != nil {
			s.link.conn.warn(fmt.Sprintf("left out the tool %q", tool.Name), err)
			continue
		}
		kept = append(kept, raw)
		s.mu.Lock()
		s.mirrors[tool.Name] = mirrors
		s.mu.Unlock()
	}
	if len(kept) == len(list.Tools) {
		return answer
	}
	result, _ := decode[map[string]json.RawMessage](answer.Result)
	result["tools"] = fmt.Appendf(nil, "[%s]", bytes.Join(kept, []byte(",")))
	data, err := json.Marshal(result)
	if err != nil {
		return s.link.conn.explain(answer, err)
	}
	return &message{ID: answer.ID, Result: data, raw: fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":%s}`, answer.ID, data)}
}
