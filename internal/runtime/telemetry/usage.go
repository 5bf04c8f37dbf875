package telemetry

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/mcpform/mcpform/internal/parallel"
)

// Usage is what the store holds for a span of time.
type Usage struct {
	// From is the first hour that has a record. It is zero if none has.
	From time.Time
	// Damaged lists the files that could not be read and were left out.
	Damaged []string

	calls    map[Key]*stats
	listings map[Source]*listing
}

// Read sums up the store in dataDir from the start of since's hour. A zero since
// means all of it.
func Read(dataDir string, since time.Time) (*Usage, error) {
	st := storeIn(dataDir)
	files, err := st.files()
	if err != nil {
		return nil, err
	}
	since = since.Truncate(time.Hour)
	files = slices.DeleteFunc(files, func(f file) bool { return f.day.Before(dayOf(since)) })
	readShare := func(share []file) (*Usage, error) { return st.read(share, since) }
	parts, err := parallel.Map(parallel.Shares(files, 16), readShare)
	if err != nil {
		return nil, err
	}
	u := newUsage()
	for _, part := range parts {
		u.merge(part)
	}
	return u, nil
}

func newUsage() *Usage { return &Usage{calls: map[Key]*stats{}, listings: map[Source]*listing{}} }

func (u *Usage) merge(other *Usage) {
	u.extendTo(other.From)
	u.Damaged = append(u.Damaged, other.Damaged...)
	for key, s := range other.calls {
		entry(u.calls, key).add(*s)
	}
	for source, l := range other.listings {
		u.listings[source] = later(u.listings[source], l)
	}
}

func (st store) read(files []file, since time.Time) (*Usage, error) {
	u := newUsage()
	for _, f := range files {
		path := filepath.Join(st.dir, f.Name())
		s, err := readSheet(path)
		switch {
		case err == nil:
			u.add(s, since)
		case errors.Is(err, errDamaged):
			u.Damaged = append(u.Damaged, path)
		case !errors.Is(err, fs.ErrNotExist): // a launcher may have pruned it just now
			return nil, err
		}
	}
	return u, nil
}

// extendTo moves From back to an hour that has a record.
func (u *Usage) extendTo(hour time.Time) {
	if u.From.IsZero() || !hour.IsZero() && hour.Before(u.From) {
		u.From = hour
	}
}

// add counts a sheet in from since, which is a full hour.
func (u *Usage) add(s *sheet, since time.Time) {
	if s.Listing != nil && !s.Listing.At.Before(since) {
		u.extendTo(s.Listing.At.Truncate(time.Hour))
		u.listings[s.Source] = later(u.listings[s.Source], s.Listing)
	}
	for hour, tools := range s.Hours {
		start := s.Day.Add(time.Duration(hour) * time.Hour)
		if start.Before(since) {
			continue
		}
		u.extendTo(start)
		for tool, row := range tools {
			if row != nil {
				entry(u.calls, s.key(tool)).add(*row)
			}
		}
	}
}

// entry returns m[key], which it creates if need be.
func entry[K comparable, V any](m map[K]*V, key K) *V {
	if m[key] == nil {
		m[key] = new(V)
	}
	return m[key]
}
