package telemetry

import (
	"errors"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/mcpform/mcpform/internal/parallel"
)

// Usage is what the store holds for a span of time.
type Usage struct {
	// From is the first hour that has a record. It is zero if none has.
	From time.Time
	// Damaged lists the files that could not be read and were left out.
	Damaged []string

	adding   sync.Mutex
	calls    map[Key]*stats
	listings map[Source]*listing
}

// Read sums up the store in dataDir from the start of since's hour. A zero since
// means all of it.
func Read(dataDir string, since time.Time) (*Usage, error) {
	files, err := storeIn(dataDir).files()
	if err != nil {
		return nil, err
	}
	since = since.Truncate(time.Hour)
	files = slices.DeleteFunc(files, func(f file) bool { return f.day.Before(dayOf(since)) })
	u := &Usage{calls: map[Key]*stats{}, listings: map[Source]*listing{}}
	err = parallel.Each(parallel.Shares(files, 16), func(share []file) error { return u.read(share, since) })
	slices.Sort(u.Damaged)
	return u, err
}

func (u *Usage) read(files []file, since time.Time) error {
	for _, f := range files {
		s, err := readSheet(f.path)
		u.adding.Lock()
		switch {
		case err == nil:
			u.add(s, since)
		case errors.Is(err, errDamaged):
			u.Damaged, err = append(u.Damaged, f.path), nil
		}
		u.adding.Unlock()
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // a launcher may have pruned it just now
			return err
		}
	}
	return nil
}

// extendTo moves From back to an hour that has a record.
func (u *Usage) extendTo(hour time.Time) {
	if u.From.IsZero() || hour.Before(u.From) {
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
