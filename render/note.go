package render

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
	Reason    string `json:"reason"`
	// UntilArmed is set if a hook is lost only while the host does not run it, which the machine can show.
	UntilArmed bool `json:"-"`
}
