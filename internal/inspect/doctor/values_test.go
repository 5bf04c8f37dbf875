//go:build unix

package doctor

import (
	"testing"

	"github.com/mcpform/mcpform/schema"
	"github.com/mcpform/mcpform/schema/ref"
)

func TestAValueThatTheHostWouldCut(t *testing.T) {
	const cut = "error variable...would cut the value of"
	for value, want := range map[string]string{"ab$cd": cut, "a${b}": cut, `a\$1`: cut, "plain": "", "ab$": "", "a$1": ""} {
		for _, connector := range []string{withKey, withToken} {
			s := newScratch(t)
			s.env = s.env.With("KEY", value).With("TOKEN", value)
			s.expect(s.findings(s.load(schema.User, "gemini-cli", connector), "app", "variable", "downgraded"), want)
			s.expect(s.findings(s.load(schema.User, "claude-code", connector), "app", "variable", "downgraded"), "")
		}
	}
}

func TestAServersTextIsMaskedForWhatItCouldKnow(t *testing.T) {
	uses := func(secret string) *subject {
		return &subject{server: schema.Server{SecretEnv: []ref.Pair{{Name: "A", Value: ref.Text{{Kind: ref.Secret, Value: secret}}}}}}
	}
	short, long := uses("PW"), uses("KEY")
	x := &exam{manifest: &schema.Manifest{}, secrets: map[string]fetched{"PW": {value: "graph"}, "KEY": {value: "long-enough"}}}
	x.Environ = []string{"MODE=read_graph"}
	for _, s := range []*subject{short, long} {
		if got := x.nameMasker(s).Mask("read_graph"); got != "read_graph" {
			t.Errorf("the tool is called %s", got)
		}
	}
	if got := x.nameMasker(long).Mask("as_long-enough"); got != "as_${secret:KEY}" {
		t.Errorf("a name with the server's own secret is %s", got)
	}
	telling := x.tellingValues([]*subject{short, long})
	for s, want := range map[*subject]string{short: "${secret:PW} ${secret:KEY}", long: "graph ${secret:KEY}"} {
		if got := x.logMasker(s, telling).Mask("graph long-enough"); got != want {
			t.Errorf("the log is %q, want %q", got, want)
		}
	}
}
