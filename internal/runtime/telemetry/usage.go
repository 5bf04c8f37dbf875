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
	parts, err := parallel.Map(parallel.Shares(files, 16), func(some []file) (*Usage, error) { return st.read(some, since) })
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
	if u.From.IsZero() || !other.From.IsZero() && other.From.Before(u.From) {
		u.From = other.From
	}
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

func (u *Usage) add(s *sheet, since time.Time) {
	counts := func(t time.Time) bool {
		if t = t.Truncate(time.Hour); t.Before(since) {
			return false
		}
		if u.From.IsZero() || t.Before(u.From) {
			u.From = t
		}
		return true
	}
	if s.Listing != nil && counts(s.Listing.At) {
		u.listings[s.Source] = later(u.listings[s.Source], s.Listing)
	}
	for hour, tools := range s.Hours {
		if !counts(s.Day.Add(time.Duration(hour) * time.Hour)) {
			continue
		}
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
