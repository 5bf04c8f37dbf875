//go:build unix

package safefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestReplaceGoesThroughALinkAndKeepsTheMode(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	err := errors.Join(os.WriteFile(file, []byte("old"), 0o600), os.Chmod(file, 0o640), os.Symlink("file", link))
	if err := errors.Join(err, Replace(link, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	f := Own(file)
	if err := f.Read(); err != nil || string(f.Data) != "new" || f.Info.Mode() != 0o640 {
		t.Errorf("the file has %q and mode %v: %v", f.Data, f.Info.Mode(), err)
	}
	if names, _ := os.ReadDir(dir); len(names) != 2 || names[1].Type() != fs.ModeSymlink {
		t.Errorf("the folder holds %v", names)
	}
}
