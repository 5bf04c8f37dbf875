package manifest

import (
	"bytes"

	"cuelang.org/go/cue/format"

	"github.com/mcpform/mcpform/internal/safefile"
	"github.com/mcpform/mcpform/schema"
)

// Format returns those of a manifest's CUE files that are not in the standard
// layout. With write, it lays them out. Line ends stay as they are.
func Format(files []string, write bool) (changed []string, _ error) {
	parsed, err := schema.ReadSyntax(files)
	if err != nil {
		return nil, err
	}
	lf, crlf := []byte("\n"), []byte("\r\n")
	for _, file := range parsed {
		text, err := format.Node(file.File)
		if err != nil {
			return changed, err
		}
		text = bytes.ReplaceAll(text, crlf, lf)
		if bytes.Contains(file.Text, crlf) {
			text = bytes.ReplaceAll(text, lf, crlf)
		}
		if bytes.Equal(text, file.Text) {
			continue
		}
		if write {
			if err := safefile.Replace(file.Filename, text); err != nil {
				return changed, err
			}
		}
		changed = append(changed, file.Filename)
	}
	return changed, nil
}
