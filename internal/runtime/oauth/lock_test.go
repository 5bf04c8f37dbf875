// The mock keystore is a bare map, and the race detector cannot see a file lock.
//go:build !race

package oauth

import (
	"slices"
	"sync"
	"testing"
)

func TestLaunchersShareOneRefresh(t *testing.T) {
	u := newUser(t, "http")
	u.ok(u.login(Options{}))
	var launchers []*Account
	for range 8 {
		launchers = append(launchers, u.account())
		u.ok(u.use(launchers[len(launchers)-1]))
	}
	u.With(func(s *state) { s.Access = "revoked" })
	var all sync.WaitGroup
	for _, a := range slices.Concat(launchers, launchers) {
		all.Go(func() {
			if err := u.use(a); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	u.ok(u.use(u.account()))
	if s := u.seen(); s.Refreshes != 1 || s.Replays != 0 {
		t.Errorf("%d refreshes and %d replays, want 1 and 0", s.Refreshes, s.Replays)
	}
}
