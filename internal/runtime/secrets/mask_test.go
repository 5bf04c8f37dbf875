package secrets

import (
	"slices"
	"strings"
	"testing"
)

func TestValuesAreMaskedHoweverTheLogIsCut(t *testing.T) {
	values := []string{`p@ss "w/ord"<`, "abcd", "abcdefgh", "efghijkl", "BEGIN-KEY\r\nsecond-line\n=="}
	for log, want := range map[string]string{
		`a p@ss "w/ord"< b`:            "a * b",
		`{"k":"p@ss \"w/ord\"\u003c"}`: `{"k":"*"}`,
		`{"k":"p@ss \"w/ord\"<"}`:      `{"k":"*"}`,
		"?k=p%40ss+%22w%2Ford%22%3C&":  "?k=*&",
		"Basic YWJjZGVmZ2g=":           "Basic *=",
		"abcdabcd abcde abc":           "** *e abc",
		"<abcdefghijkl>":               "<*>",
		"1: BEGIN-KEY\n2: second-line": "1: *\n2: *",
	} {
		for size := 1; size <= len(log); size++ {
			var out strings.Builder
			m := NewMasker(&out)
			for _, value := range values {
				m.Hide(value, "*")
			}
			for chunk := range slices.Chunk([]byte(log), size) {
				_, err := m.Write(chunk)
				must(t, err)
			}
			must(t, m.Flush())
			if out.String() != want || m.Mask(log) != want {
				t.Fatalf("%q by %d: wrote %q, masked %q, want %q", log, size, out.String(), m.Mask(log), want)
			}
		}
	}
}

func TestOnlyAPossibleStartOfAValueIsHeldBack(t *testing.T) {
	var out strings.Builder
	m := NewMasker(&out)
	m.Hide("secret", "*")
	_, err := m.Write([]byte("no newline yet: sec"))
	if must(t, err); out.String() != "no newline yet: " {
		t.Errorf("wrote %q", out.String())
	}
}
