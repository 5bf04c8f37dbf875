// Package seedtest seeds the property tests. They play the same cases in every run,
// unless MCPFORM_SEED is another number, or "random".
package seedtest

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"sync"
)

// Seed returns this run's seed. It prints a fresh one, so that a failure can be played again.
var Seed = sync.OnceValue(func() uint64 {
	given := cmp.Or(os.Getenv("MCPFORM_SEED"), "1")
	if given == "random" {
		seed := uint64(rand.Uint32()) + 1
		fmt.Printf("MCPFORM_SEED=%d\n", seed)
		return seed
	}
	seed, err := strconv.ParseUint(given, 10, 64)
	if err != nil {
		panic(`MCPFORM_SEED must be a number or "random"`)
	}
	return seed
})

// Fix gives the seed to rapid. Call it from TestMain, before the command line is parsed.
func Fix() {
	for name, value := range map[string]string{"rapid.seed": fmt.Sprint(Seed()), "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}
