package render

import (
	"slices"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/render/edit"
)

// Servers is the id of the section that holds server entries.
const Servers = "servers"

// Section is a set of named entries in one file, with the rules for reading them.
type Section struct {
	// ID tells the sections of one host apart. It is stored.
	ID        string
	Format    edit.Format
	Container edit.Container
	Codec
}

// Codec knows which parts of an entry are ours and what they mean.
type Codec interface {
	// Fingerprint is equal for entries whose fields of ours mean the same.
	Fingerprint(v edit.Value) string
	// Merge returns want with the host's own keys of live kept.
	Merge(live, want edit.Value) edit.Value
	// Role tells what the value at a path inside an entry is.
	Role(path []string) Role
}

// Role is what a value in an entry is, for those who must decide whether to show it.
type Role uint8

// The roles.
const (
	Foreign    Role = iota // under a key that belongs to the host
	Setting                // of ours, and no place for a credential
	Word                   // part of a command line, a path or a URL
	Credential             // the value of a variable or a header
)

// NewSection returns the section that the given hosts, which share it, know by id.
func NewSection(id string, readers []*hosts.Host) (*Section, bool) {
	if id == Servers {
		return serverSection(readers), true
	}
	d, event := readers[0].Hooks, InOverlay(id)
	if d == nil || !slices.Contains(d.Lists(), event) || id == event && d.Overlays == nil {
		return nil, false
	}
	return hookSection(id, d), true
}
