// Package environ reads an environment that is not the process's own.
package environ

import (
	"runtime"
	"slices"
	"strings"
)

// List holds NAME=VALUE entries, of which the last of a name counts, as for os/exec.
type List []string

// SameName compares two names as this OS does.
func SameName(a, b string) bool {
	return a == b || runtime.GOOS == "windows" && strings.EqualFold(a, b)
}

// Lookup is [os.LookupEnv] for the list.
func (l List) Lookup(name string) (string, bool) {
	for _, entry := range slices.Backward(l) {
		if key, value, _ := strings.Cut(entry, "="); SameName(key, name) {
			return value, true
		}
	}
	return "", false
}

// Get is [os.Getenv] for the list.
func (l List) Get(name string) string {
	value, _ := l.Lookup(name)
	return value
}

// With returns the list with a variable set.
func (l List) With(name, value string) List { return append(slices.Clip(l), name+"="+value) }

// Without returns a copy of the list that lacks the variables to drop.
func (l List) Without(drop func(name, value string) bool) List {
	return slices.DeleteFunc(slices.Clone(l), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return drop(name, value)
	})
}
