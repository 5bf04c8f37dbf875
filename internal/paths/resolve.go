package paths

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Resolve follows every link in a path whose last parts need not exist.
func Resolve(path string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		resolved, err := filepath.EvalSymlinks(path)
		if err == nil {
			return resolved, nil
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("%s: %w", path, err)
		}
		there, missing := splitAtMissing(path)
		if resolved, err := filepath.EvalSymlinks(there); err == nil {
			return filepath.Join(resolved, missing), nil
		}
		// What is there is a link to something that is not.
		dir, dirErr := filepath.EvalSymlinks(filepath.Dir(there))
		link, err := os.Readlink(there)
		if err := errors.Join(dirErr, err); err != nil {
			return "", err
		}
		path = filepath.Join(link, missing)
		if !filepath.IsAbs(link) {
			path = filepath.Join(dir, path)
		}
	}
	return "", fmt.Errorf("%s: its links lead in a circle", path)
}

func splitAtMissing(path string) (there, missing string) {
	for {
		if _, err := os.Lstat(path); err == nil || path == filepath.Dir(path) {
			return path, missing
		}
		path, missing = filepath.Dir(path), filepath.Join(filepath.Base(path), missing)
	}
}
