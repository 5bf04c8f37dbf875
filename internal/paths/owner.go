package paths

import (
	"os"
	"path/filepath"
	"slices"
)

// MissingFolders lists dir and the folders above it that do not exist, innermost first.
func MissingFolders(dir string) []string {
	var missing []string
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); err == nil {
			break
		}
		missing = append(missing, dir)
	}
	return missing
}

// MkdirAll is [os.MkdirAll], with [HandOver] for each folder that it makes.
func MkdirAll(dir string, mode os.FileMode) error {
	for _, missing := range slices.Backward(MissingFolders(dir)) {
		if err := os.MkdirAll(missing, mode); err != nil {
			return err
		}
		if err := HandOver(missing); err != nil {
			return err
		}
	}
	return os.MkdirAll(dir, mode) // for its error, if something else has that name
}

// WriteFile is [os.WriteFile], with [HandOver].
func WriteFile(path string, data []byte, mode os.FileMode) error {
	if err := os.WriteFile(path, data, mode); err != nil {
		return err
	}
	return HandOver(path)
}
