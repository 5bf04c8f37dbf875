// Package corpustest runs a test over real config files, which the project does not ship.
package corpustest

import (
	"os"
	"path/filepath"
	"testing"
)

// Each calls test for every HOST/NAME.EXT in the folder that MCPFORM_CORPUS names.
func Each(t *testing.T, test func(t *testing.T, host, ext, text string)) {
	root := os.Getenv("MCPFORM_CORPUS")
	if root == "" {
		t.Skip("MCPFORM_CORPUS is not set")
	}
	paths, err := filepath.Glob(filepath.Join(root, "*", "*.*"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files in %s: %v", root, err)
	}
	for _, path := range paths {
		host := filepath.Base(filepath.Dir(path))
		t.Run(host+"/"+filepath.Base(path), func(t *testing.T) {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			test(t, host, filepath.Ext(path)[1:], string(data))
		})
	}
}
