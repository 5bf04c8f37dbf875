package kinds

import (
	"time"

	"github.com/mcpform/mcpform/schema/ref"
)

// Event is a point in a host's session.
type Event string

// The events.
const (
	PreToolUse       Event = "PreToolUse"
	PostToolUse      Event = "PostToolUse"
	UserPromptSubmit Event = "UserPromptSubmit"
	SessionStart     Event = "SessionStart"
	SessionEnd       Event = "SessionEnd"
	Stop             Event = "Stop"
	PreCompact       Event = "PreCompact"
)

// Events lists the events.
func Events() []Event {
	return []Event{PreToolUse, PostToolUse, UserPromptSubmit, SessionStart, SessionEnd, Stop, PreCompact}
}

// HasTool reports whether the event is about one tool call.
func (e Event) HasTool() bool { return e == PreToolUse || e == PostToolUse }

// TakesContext reports whether a hook may give the model text at the event.
func (e Event) TakesContext() bool {
	return e == PostToolUse || e == UserPromptSubmit || e == SessionStart
}

// Decision is a hook's answer. The zero value leaves the matter to the host.
type Decision string

// The decisions.
const (
	Allow Decision = "allow"
	Ask   Decision = "ask"
	Deny  Decision = "deny"
)

// Builtin is a kind of tool that hosts bring along, each under its own names.
type Builtin string

// The kinds of built-in tool.
const (
	Shell Builtin = "shell" // runs a command
	Read  Builtin = "read"  // reads or searches files
	Write Builtin = "write" // creates, changes or deletes files
	Web   Builtin = "web"   // fetches a page or searches the web
)

// Hook is one reaction to an event. Exactly one of Decision, Context and Command is set.
type Hook struct {
	Event Event
	// For an event with a tool, either Matcher is a glob over the connector's
	// tools, or Builtin is set.
	Matcher string
	Builtin Builtin

	Decision Decision
	Reason   string
	Context  string
	Command  []ref.Text
	// Timeout limits Command. Zero means the default.
	Timeout time.Duration
}

// Guards reports whether the hook may stop a tool call, and so must never fail open.
func (h *Hook) Guards() bool { return h.Event == PreToolUse && h.Decision != Allow }

// GuardsServer reports whether the hook guards the connector's own tools, which the launcher enforces.
func (h *Hook) GuardsServer() bool { return h.Guards() && h.Builtin == "" }
