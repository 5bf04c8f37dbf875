package settings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpform/mcpform/hosts"
	"github.com/mcpform/mcpform/render/edit"
)

func file(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEachFormatIsReadByKeyAndWhole(t *testing.T) {
	for name, text := range map[string]string{
		"a.json": `{"off": "db", /* why */}`, "a.toml": `off = "db"`, "a.yaml": "off: db", "a.yml": "off: db",
	} {
		r, path := NewReader(hosts.Bare("linux", "/"), ""), file(t, name, text)
		if r.Read(path, []string{"off"}).Text != "db" || r.Read(path, nil).Get("off").Text != "db" || r.Err() != nil {
			t.Errorf("%s reads as %v, %v", name, r.Read(path, nil), r.Err())
		}
	}
}

func TestOnlyAFileThatItsHostCannotReadCountsAsEmpty(t *testing.T) {
	many := strings.Repeat("0,", edit.MaxValues) + "0"
	huge := file(t, "huge.json", "")
	if err := os.Truncate(huge, edit.MaxSize+1); err != nil {
		t.Fatal(err)
	}
	for path, isEmpty := range map[string]bool{
		filepath.Join(t.TempDir(), "missing.json"):  true,
		file(t, "broken.json", `{"off": [`):         true,
		file(t, "many.json", `{"off": [`+many+`]}`): false,
		file(t, "many.toml", "off = ["+many+"]"):    false,
		huge:                                        false,
	} {
		r := NewReader(hosts.Bare("linux", "/"), "")
		if v := r.Read(path, []string{"off"}); v.Kind != edit.Absent || (r.Err() == nil) != isEmpty {
			t.Errorf("%s: error %v", filepath.Base(path), r.Err())
		}
	}
}
