package telemetry

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/mcpform/mcpform/internal/version"
)

const (
	formatVersion = 1
	// maxRows and maxName bound a sheet, whatever names a host sends.
	maxRows = 4000
	maxName = 256
	// otherTools stands for the tools that a full sheet has no row for.
	otherTools = "(other)"
)

var errDamaged = errors.New("it is damaged")

// sheet is one source's use on one day (UTC). It is what a file in the store holds.
type sheet struct {
	Version int `json:"version"`
	Source
	Day time.Time `json:"day"`
	// Hours holds the calls by hour of the day and tool.
	Hours   map[int]map[string]*stats `json:"hours"`
	Listing *listing                  `json:"listing,omitempty"`
}

// listing is the latest list of tools that a host was given.
type listing struct {
	At time.Time `json:"at"`
	// Bytes holds the size of each tool's definition.
	Bytes map[string]int64 `json:"bytes"`
	// Excluded holds the connector's tools.exclude at the time.
	Excluded []string `json:"excluded,omitempty"`
}

func newSheet(source Source, day time.Time) *sheet {
	return &sheet{Version: formatVersion, Source: source, Day: day, Hours: map[int]map[string]*stats{}}
}

func dayOf(t time.Time) time.Time { return t.UTC().Truncate(24 * time.Hour) }

func shortName(tool string) string {
	if len(tool) > maxName {
		tool = strings.Clone(tool[:maxName])
	}
	return strings.ToValidUTF8(tool, "\ufffd")
}

// row returns the stats of a tool in an hour, to add to.
func (s *sheet) row(hour int, tool string) *stats {
	if row := s.Hours[hour][tool]; row != nil {
		return row
	}
	rows := 0
	for _, tools := range s.Hours {
		rows += len(tools)
	}
	if rows >= maxRows && tool != otherTools {
		return s.row(hour, otherTools)
	}
	if s.Hours[hour] == nil {
		s.Hours[hour] = map[string]*stats{}
	}
	return entry(s.Hours[hour], tool)
}

func (s *sheet) add(other *sheet) {
	for hour, tools := range other.Hours {
		for tool, row := range tools {
			if row != nil {
				s.row(hour, tool).add(*row)
			}
		}
	}
	s.Listing = later(s.Listing, other.Listing)
}

func later(a, b *listing) *listing {
	if a == nil || b != nil && !b.At.Before(a.At) {
		return b
	}
	return a
}

func readSheet(path string) (*sheet, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var s sheet
	err = json.Unmarshal(data, &s)
	if err != nil { // a newer version may well have other types
		var header struct{ Version int }
		_ = json.Unmarshal(data, &header) // without a version it is damaged
		s.Version = header.Version
	}
	switch {
	case s.Version > formatVersion:
		return nil, fmt.Errorf("%s: %w", path, version.Check(s.Version, formatVersion))
	case err != nil || s.Version < 1 || s.Hours == nil:
		return nil, fmt.Errorf("%s: %w", path, errDamaged)
	}
	return &s, nil
}
