package schema

import (
	"errors"
	"fmt"
	"runtime/metrics"
	"time"
)

// The limits of a manifest. CUE itself has none, and one line of it can ask for
// more memory than the machine has.
const (
	MaxSize   = 32 << 20 // bytes in one file
	MaxDepth  = 100      // levels of nesting
	MaxTime   = 10 * time.Second
	MaxMemory = 512 << 20 // bytes of heap that evaluation adds
)

// ErrLimit reports a manifest that is past one of the limits.
var ErrLimit = errors.New("past a limit")

func withinLimits(file string, evaluate func() (*Manifest, error)) (*Manifest, error) {
	var m *Manifest
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			// A crash would exit 2, which a CI gate takes for drift.
			if crash := recover(); crash != nil {
				err = fmt.Errorf("%s: CUE failed on this manifest: %v", file, crash)
			}
			done <- err
		}()
		m, err = evaluate()
	}()

	const advice = "look for a comprehension or a list.Range that is far too large"
	deadline, tick := time.After(MaxTime), time.Tick(25*time.Millisecond)
	var base uint64
	for {
		select {
		case err := <-done:
			return m, err
		case <-deadline:
			return nil, fmt.Errorf("%s: %w: evaluation took more than %v; %s", file, ErrLimit, MaxTime, advice)
		case <-tick:
			sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
			metrics.Read(sample)
			used := sample[0].Value.Uint64() + 4*sample[1].Value.Uint64() // Go dies at a 1 GB stack
			if base == 0 {
				base = used
			}
			if used > base+MaxMemory {
				return nil, fmt.Errorf("%s: %w: evaluation needs more than %d MB; %s",
					file, ErrLimit, MaxMemory>>20, advice)
			}
		}
	}
}
