package version

import "testing"

func TestOnlyKnownVersionsPass(t *testing.T) {
	for got, passes := range map[int]bool{-1: false, 0: false, 1: true, 2: true, 3: false} {
		if err := Check(got, 2); (err == nil) != passes {
			t.Errorf("version %d of 2: %v", got, err)
		}
	}
}
