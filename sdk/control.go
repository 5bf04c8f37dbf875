package sdk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mcpform/mcpform/render/edit"
)

// conversation is one run of Claude Code.
type conversation struct {
	input *queue[[]byte]
	// exited is closed after the last line of output, and then ending is set.
	exited chan struct{}
	ending error
	group  sync.WaitGroup

	// fail ends the run with an error.
	fail      context.CancelCauseFunc
	messages  *queue[Message]
	responses *queue[response[json.RawMessage]]
	servers   *hosted
	// rules is nil, and nothing allowed, until all servers' tools are known.
	rules atomic.Pointer[permissions]
	asked int
}

func (c *conversation) send(line sent) {
	data, err := json.Marshal(line)
	if err != nil {
		c.fail(err)
		return
	}
	c.input.push(append(data, '\n'))
}

// ask sends a control request and decodes its answer, unless into is nil. Only
// one may be open at a time.
func (c *conversation) ask(ctx context.Context, request controlRequest, into any) error {
	c.asked++
	id := fmt.Sprint("mcpform-", c.asked)
	c.send(sent{Type: "control_request", RequestID: id, Request: &request})
	for {
		answer, err := c.responses.pop(ctx)
		switch {
		case err != nil:
			return err
		case answer.RequestID != id:
			continue
		case answer.Subtype != "success":
			return fmt.Errorf("claude refused the request %q: %s; it may need an update", request.Subtype, answer.Error)
		case into == nil:
			return nil
		}
		return json.Unmarshal(answer.Response, into)
	}
}

// answer responds to a control request.
func (c *conversation) answer(id string, result *controlResult, err error) {
	r := response[*controlResult]{Subtype: "success", RequestID: id, Response: result}
	if err != nil {
		r.Subtype, r.Response, r.Error = "error", nil, err.Error()
	}
	c.send(sent{Type: "control_response", Response: &r})
}

// receive takes a line of output. It never blocks, so tools are served while the
// caller is busy with a message.
func (c *conversation) receive(line []byte) {
	if line[0] != '{' {
		return // a wrapper script's chatter
	}
	if err := c.route(line); err != nil {
		c.fail(fmt.Errorf("claude printed a message that cannot be read: %w", err))
	}
}

func (c *conversation) route(line []byte) error {
	var f frame
	if err := json.Unmarshal(line, &f); err != nil {
		return err
	}
	switch f.Type {
	case "control_request":
		return c.serve(f.RequestID, f.Request)
	case "control_cancel_request":
		c.servers.cancel(f.RequestID)
	case "control_response":
		var r response[json.RawMessage]
		if err := json.Unmarshal(f.Response, &r); err != nil {
			return err
		}
		c.responses.push(r)
	case "keep_alive":
	default:
		message, err := parseMessage(&f, line)
		if err != nil {
			return err
		}
		c.messages.push(message)
	}
	return nil
}

func (c *conversation) serve(id string, data []byte) error {
	var request struct {
		Subtype string          `json:"subtype"`
		Server  string          `json:"server_name"`
		Message json.RawMessage `json:"message"`
		Input   struct {
			Tool string `json:"tool_name"`
		} `json:"input"`
	}
	if err := json.Unmarshal(data, &request); err != nil {
		return err
	}
	switch request.Subtype {
	case "mcp_message":
		if err := c.servers.deliver(id, request.Server, request.Message); err != nil {
			c.answer(id, nil, err)
		}
	case "hook_callback":
		c.answer(id, c.guard(request.Input.Tool), nil)
	default:
		c.answer(id, nil, fmt.Errorf("%q is not supported", request.Subtype))
	}
	return nil
}

// guard is the hook that runs before each tool. It stops those that no rule
// denies because they appeared later. It approves nothing, so that the user's
// denials and the manifest's hooks still hold.
func (c *conversation) guard(tool string) *controlResult {
	if err := c.permits(tool); err != nil {
		return &controlResult{Hook: &hookDecision{Event: "PreToolUse", Decision: "deny", Reason: err.Error()}}
	}
	return &controlResult{Continue: true}
}

func (c *conversation) permits(tool string) error {
	if rules := c.rules.Load(); rules == nil || !slices.Contains(rules.Allow, tool) {
		return fmt.Errorf("%s is not allowed in this query", tool)
	}
	return nil
}

// explain turns the end of output into the reason for it.
func (c *conversation) explain(err error) error {
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("claude ended without a result: %w", c.ending)
	}
	return err
}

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
