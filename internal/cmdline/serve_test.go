package cmdline

import (
	"errors"
	"path"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/mcpform/mcpform/schema/ref"
	"github.com/mcpform/mcpform/test/seedtest"
)

func TestMain(m *testing.M) {
	seedtest.Fix()
	m.Run()
}

func text(t *testing.T, s string) ref.Text {
	t.Helper()
	parsed, err := ref.Parse(s)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// These lines stand in users' files. Add to them; never change one.
func TestStoredCommandLinesKeepTheirMeaning(t *testing.T) {
	const head = "serve --connector db --scope user --host codex "
	for line, spec := range map[string]Serve{
		"-- npx -y @acme/db": {Command: []ref.Text{ref.Plain("npx"), ref.Plain("-y"), ref.Plain("@acme/db")}},
		`-- {dir:root}/run {x:} {x:21}a! {x:24}HOME{x:60} {x:7b}env:X} {"a":1} C:\x {x:5c5c}host{x:0a}`: {Command: []ref.Text{
			{{Kind: ref.Root}, {Value: "/run"}}, nil, ref.Plain("!a!"), ref.Plain("$HOME`"), ref.Plain("{env:X}"),
			ref.Plain(`{"a":1}`), ref.Plain(`C:\x`), ref.Plain("\\\\host\n"),
		}},
		"--no-telemetry --root /w --cwd {dir:home}/x --env A={var:A:-{x:24}1}=b --secret-env B={var:U}:{secret:K} " +
			"--secret-command K=op --secret-command K=read --include get_* --exclude get_key --timeout-ms 1500 -- db": {
			NoTelemetry: true, Root: "/w", Cwd: ref.Text{{Kind: ref.Home}, {Value: "/x"}},
			Env:     []ref.Pair{{Name: "A", Value: text(t, "${env:A:-$1}=b")}, {Name: "B", Value: text(t, "${env:U}:${secret:K}")}},
			Sources: []Source{{Name: "K", Command: []ref.Text{ref.Plain("op"), ref.Plain("read")}}},
			Filter:  Filter{Include: []string{"get_*"}, Exclude: []string{"get_key"}},
			Timeout: 1500 * time.Millisecond, Command: []ref.Text{ref.Plain("db")},
		},
		"--transport ws --url wss://{var:H}/mcp --header X-Team={var:T:-} --bearer-env TOKEN": {
			Transport: "ws", URL: text(t, "wss://${env:H}/mcp"), Headers: []ref.Pair{{Name: "X-Team", Value: text(t, "${env:T:-}")}}, BearerEnv: "TOKEN",
		},
		"--transport sse --url https://a.example --bearer-secret K": {Transport: "sse", URL: ref.Plain("https://a.example"), BearerSecret: "K"},
		"--transport http --url https://a.example --oauth":          {Transport: "http", URL: ref.Plain("https://a.example"), OAuth: true},
	} {
		spec.Connector, spec.Scope, spec.Host = "db", "user", "codex"
		args := strings.Fields(head + line)
		if diff := cmp.Diff(args, spec.Args()); diff != "" {
			t.Errorf("Args (-want +got):\n%s", diff)
		}
		got, err := ParseServe(args[1:])
		if diff := cmp.Diff(spec, got); err != nil || diff != "" {
			t.Errorf("Parse: %v (-want +got):\n%s", err, diff)
		}
	}
}

func TestFaultyCommandLinesAreRefused(t *testing.T) {
	for line, want := range map[string]string{
		"--sandbox -- x":                   "newer mcpform",
		"-z -- x":                          "newer mcpform",
		"-- {file:a}":                      "newer mcpform",
		"--transport quic --url u":         "newer mcpform",
		"-- {var:A":                        "never closed",
		"":                                 "give the server's command",
		"--transport http --url u -- x":    "no command",
		"--env A -- x":                     "want NAME=VALUE",
		"--exclude a[ -- x":                "syntax error in pattern",
		"--exclude {var:A} -- x":           "not allowed here",
		"--timeout-ms -5 --exclude a -- x": "above 0",
		"--timeout-ms 1h5 -- x":            "whole number",
	} {
		_, err := ParseServe(strings.Fields("--connector c " + line))
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, ErrNewer) != (want == "newer mcpform") {
			t.Errorf("%q: got %v, want %q", line, err, want)
		}
	}
}

func TestAnySpecSurvivesItsCommandLineAndNoHostExpandsIt(t *testing.T) {
	piece := rapid.SampledFrom(strings.Fields("{ } : :- = $ ` ! \\ x var env {x: {x:24} {var:A} -- é \xff \x00"))
	word := rapid.Map(rapid.SliceOfN(rapid.OneOf(piece, rapid.StringN(0, 2, -1)), 0, 6), func(p []string) string { return strings.Join(p, "") })
	part := rapid.OneOf(
		rapid.Map(word, func(s string) ref.Part { return ref.Part{Value: s} }),
		rapid.Map(word, func(s string) ref.Part { return ref.Part{Kind: ref.Env, Value: "V", Default: s, HasDefault: true} }),
		rapid.SampledFrom([]ref.Part{{Kind: ref.Env, Value: "v"}, {Kind: ref.Secret, Value: "a.b"}, {Kind: ref.Home}, {Kind: ref.Root}}),
	)
	anyText := rapid.Map(rapid.SliceOfN(part, 0, 4), func(p []ref.Part) ref.Text { return ref.Text(nil).Append(p...) })
	patterns := rapid.SliceOfN(word.Filter(func(s string) bool { return patternError(s) == nil }), 0, 2)
	expandable := regexp.MustCompile("[$`\\x00-\\x1f]|\\{(env|file):|^!|^$|\\\\\\\\")

	rapid.Check(t, func(t *rapid.T) {
		spec := Serve{
			Connector: "c", Scope: "project", Host: "zed",
			Command: rapid.SliceOfN(anyText, 1, 4).Draw(t, "command"),
			Cwd:     anyText.Draw(t, "cwd"),
			Env:     []ref.Pair{{Name: "N" + word.Draw(t, "name"), Value: anyText.Draw(t, "value")}},
			Sources: []Source{{Name: "S", Command: rapid.SliceOfN(anyText, 1, 3).Draw(t, "source")}},
			Filter:  Filter{Include: patterns.Draw(t, "include"), Exclude: patterns.Draw(t, "exclude")},
			Timeout: time.Duration(rapid.Int32Min(0).Draw(t, "ms")) * time.Millisecond,
		}
		args := spec.Args()
		for _, arg := range args {
			if expandable.MatchString(arg) {
				t.Fatalf("a host would change %q", arg)
			}
		}
		got, err := ParseServe(args[1:])
		if diff := cmp.Diff(spec, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Fatalf("%q: %v\n%s", args, err, diff)
		}
	})
}

func TestFilterAllows(t *testing.T) {
	for _, c := range []struct {
		include, exclude, tool string
		want                   bool
	}{
		{"", "", "any", true},
		{"get_*", "", "get_a/b", true},
		{"get_*", "", "Get_a", false},
		{"get_* list", "", "list_all", false},
		{"*", "get_?ey", "get_key", false},
		{"get_key", "get_key", "get_key", false},
		{"", "[!r]*", "write", false},
		{"", "[!r]*", "read", true},
		{"", "tool[1]", "tool[1]", false},
	} {
		if got := (Filter{strings.Fields(c.include), strings.Fields(c.exclude)}).Allows(c.tool); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestExactlyMatchesOneName(t *testing.T) {
	for name, other := range map[string]string{"*": "a", "a?": "ab", "[!a]": "b", `a\b`: "ab", `\[!a]`: `\b`} {
		if p := Exactly(name); patternError(p) != nil || !Match(p, name) || Match(p, other) {
			t.Errorf("%q does not match %q alone", p, name)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"", "a{var:A:-{x:7d}}b", "{secret:K}{dir:home}", "{x:7b}var:A}", "{var:", `\\$`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		texts := []ref.Text{ref.Plain(s)}
		if decoded, err := Decode(s); err == nil {
			texts = append(texts, decoded)
		}
		for _, want := range texts {
			got, err := Decode(Encode(want))
			if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
				t.Fatalf("%q: %v\n%s", Encode(want), err, diff)
			}
		}
	})
}

func patternError(pattern string) error {
	_, err := path.Match(pattern, "")
	return err
}
