package ledger

import (
	"encoding/json"
	"fmt"
	"maps"

	"github.com/mcpform/mcpform/internal/version"
)

// StateName is the name of the user's ledger, in $MCPFORM_HOME.
const StateName = "state.json"

type state struct {
	FormatVersion int                  `json:"formatVersion"`
	Owners        map[string]Owner     `json:"owners"`
	Files         map[string]Additions `json:"files"`
	Entries       []Claim              `json:"entries"`
}

// EncodeState returns the text of the user's state.
func (l *Ledger) EncodeState() ([]byte, error) {
	data, err := json.Marshal(state{Version, l.Owners, l.Files, l.sorted()})
	return append(data, '\n'), err
}

// DecodeState reads the user's state.
func DecodeState(data []byte) (*Ledger, error) {
	var s state
	err := json.Unmarshal(data, &s)
	// A newer version may well have other types, so its number is the better message.
	if err != nil && s.FormatVersion <= Version {
		return nil, fmt.Errorf(`%w; delete the file and run "mcpform apply" to adopt the entries again`, err)
	}
	l := New()
	maps.Copy(l.Owners, s.Owners)
	maps.Copy(l.Files, s.Files)
	l.Claims = s.Entries
	return l, version.Check(s.FormatVersion, Version)
}
