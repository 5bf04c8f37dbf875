// Package kinds holds the manifest's enumerations and its hooks. They stand apart
// from the loader so that what a host starts can use them without CUE. Package
// schema has an alias for each.
package kinds

// Scope tells which of a host's files a manifest edits.
type Scope string

// The scopes.
const (
	User    Scope = "user"
	Project Scope = "project"
)

// Transport is how a host reaches a server.
type Transport string

// The transports.
const (
	Stdio Transport = "stdio"
	HTTP  Transport = "http"
	SSE   Transport = "sse"
	WS    Transport = "ws"
)
