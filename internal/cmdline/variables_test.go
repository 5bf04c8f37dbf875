package cmdline

import (
	"path/filepath"
	"testing"
)

func TestDataDir(t *testing.T) {
	work, home := t.TempDir(), t.TempDir()
	t.Chdir(work)
	for _, c := range []struct{ variable, home, want string }{
		{"", home, filepath.Join(home, ".mcpform")},
		{work, home, work},
		{"data", "", filepath.Join(work, "data")},
		{"", "", ""},
	} {
		got, err := DataDir(func(string) string { return c.variable }, c.home)
		if got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("with %q and the home %q: %q, %v; want %q", c.variable, c.home, got, err, c.want)
		}
	}
}
