package render

import (
	"slices"
	"strings"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/schema"
)

// Level is the rung that a feature reached on a host. Native ones get no note.
type Level string

// The levels.
const (
	Emulated   Level = "emulated"   // the launcher supplies it
	Downgraded Level = "downgraded" // written, with a stated loss
	Skipped    Level = "skipped"    // no entry is written
	Info       Level = "info"       // nothing is lost, but the reader should know
)

// Loses reports whether the host gets less than the manifest asks for.
func (l Level) Loses() bool { return l == Downgraded || l == Skipped }

// Note tells how a field of a connector fares on a host. The reason names
// neither, so that notes that repeat can be shown as one.
type Note struct {
	Host      string `json:"host"`
	Connector string `json:"connector"`
	Field     string `json:"field"`
	Level     Level  `json:"level"`
	// Reason is all that the user reads: the [Note.Problem], and then the Fix if there is one.
	Reason string `json:"reason"`

	// The fields below are for programs, and a saved plan does not keep them.

	// Fix is the way out. [Note.WithFix] sets it.
	Fix string `json:"-"`
	// Event is set if the note is about a hook.
	Event schema.Event `json:"-"`
	// UntilArmed is set if a hook is lost only while the host does not run it, which the machine can show.
	UntilArmed bool `json:"-"`
	// AltersValue is set if the loss is what the host does to some values of a variable, its [hosts.Vars.Loss].
	AltersValue bool `json:"-"`
}

// WithFix returns the note with a way out.
func (n Note) WithFix(fix string) Note {
	if fix != "" {
		n.Reason, n.Fix = n.Reason+"; "+fix, fix
	}
	return n
}

// Problem returns the reason without its fix.
func (n Note) Problem() string { return strings.TrimSuffix(n.Reason, "; "+n.Fix) }

// ReadAnyway is the note for a host that gets a connector which is not for it,
// through the file of another.
func ReadAnyway(owner *hosts.Host) Note {
	return newNote("hosts", Downgraded, "not meant for this host, which gets it anyway from the file of "+owner.ID)
}

func newNote(field string, level Level, reason string) Note {
	return Note{Field: field, Level: level, Reason: reason}
}

func hookNote(event schema.Event, level Level, reason string) Note {
	return Note{Field: "hooks." + string(event), Level: level, Reason: reason, Event: event}
}

// notes holds those of one connector, before they have its name or a host's.
type notes []Note

// add leaves out a note that is empty or there already.
func (list *notes) add(n Note) {
	if n.Level != "" && !slices.Contains(*list, n) {
		*list = append(*list, n)
	}
}
