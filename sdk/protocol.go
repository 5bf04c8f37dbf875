package sdk

import (
	"encoding/json"

	"github.com/mcpform/mcpform/render/edit"
)

// frame is one line of Claude Code's stream-json protocol, as it comes from there.
// Besides the conversation it carries control requests and their responses.
type frame struct {
	Type      string          `json:"type"`
	Subtype   string          `json:"subtype"`
	RequestID string          `json:"request_id"`
	Request   json.RawMessage `json:"request"`
	Response  json.RawMessage `json:"response"`
	Message   json.RawMessage `json:"message"`
}

// response is the Response of a frame of type control_response.
type response[T any] struct {
	Subtype   string `json:"subtype"`
	RequestID string `json:"request_id"`
	Response  T      `json:"response,omitempty"`
	Error     string `json:"error,omitempty"`
}

// controlRequest is the Request of a frame that we send.
type controlRequest struct {
	Subtype  string                 `json:"subtype"`
	Hooks    map[string][]callbacks `json:"hooks,omitempty"`
	Settings *settings              `json:"settings,omitempty"`
}

type callbacks struct {
	IDs []string `json:"hookCallbackIds"`
}

// controlResult is what we answer a control request with.
type controlResult struct {
	MCP      json.RawMessage `json:"mcp_response,omitempty"`
	Continue bool            `json:"continue,omitempty"`
	Hook     *hookDecision   `json:"hookSpecificOutput,omitempty"`
}

type hookDecision struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision"`
	Reason   string `json:"permissionDecisionReason"`
}

// sent is a frame on its way to Claude Code.
type sent struct {
	Type      string                    `json:"type"`
	RequestID string                    `json:"request_id,omitempty"`
	Request   *controlRequest           `json:"request,omitempty"`
	Response  *response[*controlResult] `json:"response,omitempty"`
	Message   *userTurn                 `json:"message,omitempty"`
	// Without Composed, "/name" in a prompt would run a command and "@path" read a file.
	Composed bool `json:"client_composed,omitempty"`
}

type userTurn struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// settings are the few of Claude Code's that a query overrides.
type settings struct {
	Env          map[string]string       `json:"env,omitempty"`
	Hooks        map[string][]edit.Value `json:"hooks,omitempty"`
	DisableHooks *bool                   `json:"disableAllHooks,omitempty"`
	Permissions  *permissions            `json:"permissions,omitempty"`
}
