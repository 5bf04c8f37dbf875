package ledger_test

import (
	"strings"
	"testing"

	"github.com/mcpform/mcpform/internal/ledger"
)

const lock = `version 2
name "my app"
source "dev é.cue"
tag stage
file "my dir/mcp.json" made 1 made,made/mcpServers
entry "my dir/mcp.json" servers db db claude-code,copilot-cli 0a1b created
entry b.toml servers "a ""b""" db codex 2c3d adopted
`

func TestALockFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	want, err := ledger.DecodeLock([]byte(lock))
	if err != nil || len(want.Claims) != 2 {
		t.Fatal(want, err)
	}
	for _, text := range []string{
		"\ufeff" + strings.ReplaceAll(lock, "\n", "\r\n"),
		strings.ReplaceAll("# a comment\n"+lock, "\n", "\r"),
		strings.ReplaceAll(lock, "\n", " \t\n\n  "),
		strings.ReplaceAll(strings.TrimSpace(lock), " servers ", "   servers  "),
	} {
		if got, err := ledger.DecodeLock([]byte(text)); err != nil || !got.Equal(want) {
			t.Errorf("%q reads as %+v, %v", text, got, err)
		}
	}
}

func TestAFaultyLockFileIsRefusedWithItsLine(t *testing.T) {
	entry := func(file string) string { return "version 1\nentry " + file + " servers a a cursor 0 created\n" }
	for text, want := range map[string]string{
		entry("../x"):                 `line 2: "../x" is not a file inside`,
		entry("a/../../x"):            "not a file inside",
		entry("/etc/x"):               "not a file inside",
		entry(`..\x`):                 "not a file inside",
		entry("C:x"):                  "not a file inside",
		entry(`"x`):                   "restore the file from git",
		entry("x")[:40]:               "line 2: not a line that mcpform writes",
		entry("x")[:42]:               "line 2: not a line that mcpform writes",
		entry("x")[10:]:               "no format version",
		"version 1\nfile x made -1 -": "line 2",
	} {
		if _, err := ledger.DecodeLock([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q fails with %v; want %s", text, err, want)
		}
	}
}

func TestDamagedStateIsNeverTakenForEmpty(t *testing.T) {
	for _, text := range []string{"", `{"formatVersion": 1, "entries": [`, "{}", "null"} {
		if _, err := ledger.DecodeState([]byte(text)); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}

func FuzzDecodeLock(f *testing.F) {
	f.Add([]byte(lock))
	f.Add([]byte("<<<<<<< \"a\n" + lock + "=======\r\n" + lock + ">>>>>>> b"))
	f.Fuzz(func(t *testing.T, data []byte) {
		l, err := ledger.DecodeLock(data)
		if err != nil {
			return
		}
		for _, c := range l.Claims {
			if strings.HasPrefix(c.File, "/") || strings.Contains("/"+c.File+"/", "/../") {
				t.Fatalf("%q is outside the project", c.File)
			}
		}
		text, err := l.EncodeLock()
		if err != nil {
			t.Fatal(err)
		}
		if again, err := ledger.DecodeLock(text); err != nil || again.Conflicted || !again.Equal(l) {
			t.Fatalf("%q reads back as %+v, %v; want %+v", text, again, err, l)
		}
	})
}
