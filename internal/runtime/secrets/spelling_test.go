package secrets

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

// masked writes a log in pieces of one size, and returns what comes out.
func masked(t *testing.T, secret, log string, size int) string {
	var out strings.Builder
	m := NewMasker(&out)
	m.Hide(secret, "*")
	for chunk := range slices.Chunk([]byte(log), size) {
		_, err := m.Write(chunk)
		must(t, err)
	}
	must(t, m.Flush())
	return out.String()
}

func TestOtherLanguagesEncodingsAreMasked(t *testing.T) {
	const secret = `p@ss/wörd! '🔑'"\%`
	for encoder, spelled := range map[string]string{
		"encodeURIComponent": `p%40ss%2Fw%C3%B6rd!%20'%F0%9F%94%91'%22%5C%25`,
		"urllib's quote":     `p%40ss/w%C3%B6rd%21%20%27%F0%9F%94%91%27%22%5C%25`,
		"lower-case form":    `p%40ss%2fw%c3%b6rd!+%27%f0%9f%94%91%27%22%5c%25`,
		"a URL in a URL":     url.QueryEscape(url.QueryEscape(secret)),
		"json.dumps":         `p@ss/w\u00f6rd! '\ud83d\udd11'\"\\%`,
		"json_encode":        `p@ss\/w\u00f6rd! '\ud83d\udd11'\"\\%`,
		"System.Text.Json":   `p@ss/w\u00F6rd! \u0027\uD83D\uDD11\u0027\u0022\\%`,
		"JSON in JSON":       `p@ss\\\/w\\u00f6rd! '\\ud83d\\udd11'\\\"\\\\%`,
		"Python's bytes":     `p@ss/w\xc3\xb6rd! \'\xf0\x9f\x94\x91\'"\\%`,
	} {
		for size := 1; size < 9; size++ {
			if got := masked(t, secret, "<"+spelled+">", size); got != "<*>" {
				t.Errorf("%s by %d: %s", encoder, size, got)
			}
		}
	}
}

func TestAnyChoiceOfEscapesIsMasked(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	alphabet := []rune(`ab9%25\\u+ /"é🔑` + "\n\x01")
	for range 500 {
		var secret, inURL, inJSON string
		for range 8 + random.IntN(20) {
			r := alphabet[random.IntN(len(alphabet))]
			secret += string(r)
			if random.IntN(2) == 0 {
				quoted, err := json.Marshal(string(r))
				must(t, err)
				inURL, inJSON = inURL+string(r), inJSON+string(quoted[1:len(quoted)-1])
				continue
			}
			for _, b := range []byte(string(r)) {
				inURL += fmt.Sprintf("%%%02X", b)
			}
			for _, unit := range utf16.Encode([]rune{r}) {
				inJSON += fmt.Sprintf(`\u%04x`, unit)
			}
		}
		if got := masked(t, secret, "<"+inURL+"><"+inJSON+">", 1+random.IntN(9)); got != "<*><*>" {
			t.Fatalf("%q: %q", secret, got)
		}
	}
}

func TestBase64IsMaskedAtAnyAlignment(t *testing.T) {
	wrapped := func(data []byte) string {
		var lines []string
		for line := range slices.Chunk([]byte(base64.StdEncoding.EncodeToString(data)), 8) {
			lines = append(lines, string(line))
		}
		return strings.Join(lines, "\r\n")
	}
	encoders := []func([]byte) string{
		base64.StdEncoding.EncodeToString, base64.RawURLEncoding.EncodeToString, wrapped,
		func(data []byte) string { return inQuotes(wrapped(data)) },
		func(data []byte) string { return url.QueryEscape(base64.StdEncoding.EncodeToString(data)) },
	}
	unwrap := strings.NewReplacer("\r\n", "", `\r\n`, "", "%3D", "", "=", "", "%2B", "+", "%2F", "/")
	for _, secret := range []string{"pw123", "???>>>~~~ a longer one"} {
		for i, encode := range encoders {
			for _, around := range []string{"X", "aX", "abX", "abcX", "Xz", "aXyz", "abXz"} {
				got := masked(t, secret, encode([]byte(strings.Replace(around, "X", secret, 1))), 1)
				// What is left is the neighbours' share, and a character that they have in common at each end.
				before, after, found := strings.Cut(unwrap.Replace(got), "*")
				if most := (len(around)-1)*8/6 + 2; !found || len(before+after) > most {
					t.Errorf("encoder %d, %q in %s: %q", i, secret, around, got)
				}
			}
		}
	}
}
