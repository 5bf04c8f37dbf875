package ref_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mcpform/mcpform/schema/ref"
)

func TestReferencesAreToldFromLiteralText(t *testing.T) {
	for text, want := range map[string]ref.Text{
		"":                      nil,
		"$HOME $(id) $$ {x} $":  ref.Plain("$HOME $(id) $$ {x} $"),
		"$${env:A}":             ref.Plain("${env:A}"),
		"$$${A}":                ref.Plain("$${A}"),
		"${env:A}":              ref.Var("A"),
		"${env:A:-}":            {{Kind: ref.Env, Value: "A", HasDefault: true}},
		"${env:A:-a:-b$}":       {{Kind: ref.Env, Value: "A", HasDefault: true, Default: "a:-b$"}},
		"a${secret:db.pw-1}}":   {{Value: "a"}, {Kind: ref.Secret, Value: "db.pw-1"}, {Value: "}"}},
		"${env:A}${env:B}$${C}": {{Kind: ref.Env, Value: "A"}, {Kind: ref.Env, Value: "B"}, {Value: "${C}"}},
	} {
		if got, err := ref.Parse(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("Parse(%q) = %#v, %v; want %#v", text, got, err, want)
		}
	}
}

func TestAFaultyReferenceIsGivenItsFix(t *testing.T) {
	for text, fix := range map[string]string{
		"${A}":               `write "${env:A}" for the environment variable, or "$${A}"`,
		"${A:-x}":            `write "${env:A:-x}"`,
		"${env:A":            `add "}"`,
		"${env:}":            "use letters, digits and _",
		"${env:A\n}":         "use letters, digits and _",
		"${env:A:-${env:B}}": "give A a plain default",
		"${secret:A:-x}":     `write "${secret:A}"`,
		"${secret:a b}":      "does not name a secret",
		"${input:a}":         `"$${input:a}" for the literal text`,
	} {
		if _, err := ref.Parse(text); err == nil || !strings.Contains(err.Error(), fix) {
			t.Errorf("Parse(%q) fails with %v; want %s", text, err, fix)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a$b", "$${x}", "$$${env:A}", "${env:A:-x$}${secret:b.c}$", "${env:A", "${A}", "\xff${env:_}{"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		text, err := ref.Parse(s)
		if err != nil {
			return
		}
		if got := text.String(); got != s {
			t.Fatalf("%q is spelt back as %q", s, got)
		}
		if joined := ref.Text(nil).Append(text...); !slices.Equal(joined, text) {
			t.Fatalf("%q has empty or split literals: %#v", s, text)
		}
		if again, err := ref.Parse(ref.Plain(s).String()); err != nil || !slices.Equal(again, ref.Plain(s)) {
			t.Fatalf("the literal %q reads back as %#v, %v", s, again, err)
		}
	})
}

func TestExpand(t *testing.T) {
	lookUp := func(p ref.Part) (string, error) {
		if value, set := map[string]string{"A": "${env:B}", "EMPTY": ""}[p.Value]; set {
			return value, nil
		}
		return "", errors.New("no " + p.Value)
	}
	for source, want := range map[string]string{
		"$${env:A} ${env:A:-d}":            "${env:A} ${env:B}, <nil>",
		"${env:EMPTY:-d}${env:UNSET:-e}":   "de, <nil>",
		"${env:EMPTY}${env:X}-${secret:Y}": "-, no X\nno Y",
	} {
		text, _ := ref.Parse(source)
		value, err := text.Expand(lookUp)
		if got := fmt.Sprint(value, ", ", err); got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}
