package secrets

import (
	"strings"
	"testing"
)

func TestAPipedValueLosesOnlyWhatAnEditorAdds(t *testing.T) {
	for input, want := range map[string]string{
		"a": "a", "a\n": "a", "a\r\n": "a", "\ufeffa\r\n": "a", "  a \n\n": "  a \n", "a\r\nb\r": "a\r\nb\r",
		"": "", "\n": "", "\xff\xfea\x00": "", strings.Repeat("x", MaxSize+1): "",
	} {
		if got, err := ReadValue(strings.NewReader(input)); (err != nil) != (want == "") || err == nil && got != want {
			t.Errorf("%.20q: got %.20q, %v", input, got, err)
		}
	}
}

func TestATypedValueCanBeCorrectedAndIsNeverCut(t *testing.T) {
	long := strings.Repeat("x", 9000)
	for keys, want := range map[string]string{
		"abc\r": "abc", "\x7faé\x7fb\r\n": "ab", "wrong\x15right\r": "right", long + "\r": long,
		"\r": "", "abc\x03": "", "one\rtwo\r": "", "a\x1b[Db\r": "", "no enter": "",
	} {
		if got, err := readKeys(strings.NewReader(keys)); got != want || (err != nil) != (want == "") {
			t.Errorf("%.20q: got %.20q, %v", keys, got, err)
		}
	}
}
