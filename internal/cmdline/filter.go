package cmdline

import (
	"path"
	"slices"
	"strings"
)

// negation spells "[!" as path.Match does, and steps over what is escaped.
var negation = strings.NewReplacer(`\\`, `\\`, `\[`, `\[`, "[!", "[^")

// Filter picks a server's tools by name or glob. The zero value allows all.
type Filter struct {
	Include []string
	Exclude []string
}

// IsZero reports whether f hides nothing.
func (f Filter) IsZero() bool { return len(f.Include) == 0 && len(f.Exclude) == 0 }

// Allows reports whether the tool is visible. Exclude wins.
func (f Filter) Allows(tool string) bool {
	matches := func(pattern string) bool { return Match(pattern, tool) }
	return (len(f.Include) == 0 || slices.ContainsFunc(f.Include, matches)) &&
		!slices.ContainsFunc(f.Exclude, matches)
}

// Match reports whether a tool's name is the pattern, or fits it as a glob of
// "*", "?", "[a-z]" and "[!a-z]".
func Match(pattern, tool string) bool {
	// path.Match stops "*" at a slash, which is an ordinary character here.
	flat := func(s string) string { return strings.ReplaceAll(s, "/", "\x00") }
	ok, err := path.Match(negation.Replace(flat(pattern)), flat(tool))
	return pattern == tool || ok && err == nil
}

// Exactly returns a pattern for one tool, whatever characters its name holds.
func Exactly(tool string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(tool)
}
