//go:build unix

package serve

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestAProjectIsTheNearestFolderWhoseLockListsTheConnector(t *testing.T) {
	h := newHome(t)
	h.script("mcpform.lock", "version 1\nentry .cursor/mcp.json servers db db cursor 0 created\n")
	h.script("sub/mcpform.lock", "version 1\nentry .mcp.json servers db db claude-code 0 created\n")
	start := filepath.Join(h.dir, "sub", "deep")
	for host, want := range map[string]string{"cursor": h.dir, "claude-code": filepath.Dir(start), "zed": ""} {
		if got, err := ProjectDir(start, host, "db"); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v; want %q", host, got, err, want)
		}
	}
}

func TestALockThatIsAPipeDoesNotHoldTheLaunch(t *testing.T) {
	dir := t.TempDir()
	must(t, syscall.Mkfifo(filepath.Join(dir, "mcpform.lock"), 0o600))
	if _, err := ProjectDir(dir, "cursor", "db"); err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Errorf("got %v", err)
	}
}
