package reconcile

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/mcpform/mcpform/internal/cmdline"

	"golang.org/x/mod/semver"
)

// LauncherPath is the stable copy of mcpform that user-scope entries call, so
// that they outlive the folder that a package manager put it in.
func (e *Engine) LauncherPath() string {
	return e.Machine.Join(e.DataDir, cmdline.Stable(e.Machine.OS))
}

func (e *Engine) launcherVersionPath() string { return filepath.Join(e.DataDir, "bin", "version") }

// LauncherIsDue reports whether the stable copy is missing or out of date. A
// newer one is never due: entries of other manifests may need it.
func (e *Engine) LauncherIsDue() bool {
	if e.Executable == "" {
		return false
	}
	installed, err := os.Stat(e.LauncherPath())
	if err != nil || installed.Size() == 0 || runtime.GOOS != "windows" && installed.Mode()&0o100 == 0 {
		return true
	}
	version, _ := os.ReadFile(e.launcherVersionPath()) // none is older than any
	if semver.Compare(withV(strings.TrimSpace(string(version))), withV(e.Version)) > 0 {
		return false
	}
	// The copy has its source's time, so the usual case needs no reading.
	source, err := os.Stat(e.Executable)
	if err != nil || source.Size() != installed.Size() {
		return true
	}
	if source.ModTime().Equal(installed.ModTime()) {
		return false
	}
	a, errA := os.ReadFile(e.Executable)
	b, errB := os.ReadFile(e.LauncherPath())
	return errA != nil || errB != nil || !bytes.Equal(a, b)
}

func withV(version string) string { return "v" + strings.TrimPrefix(version, "v") }

func (e *Engine) installLauncher() error {
	if !e.LauncherIsDue() {
		return nil
	}
	// A copy that has only lost its mode may be a newer one, so it stays.
	if os.Chmod(e.LauncherPath(), 0o755) == nil && !e.LauncherIsDue() {
		return nil
	}
	source, err := os.Open(e.Executable)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	path := e.LauncherPath()
	binary := privateTarget(path)
	temp := binary.temp(retried)
	if _, err := e.makeFolders(binary); err != nil {
		return err
	}
	if err := e.stage(binary, temp, source); err != nil {
		return err
	}
	defer os.Remove(temp) //nolint:errcheck // it is there only after a failure
	if err := errors.Join(os.Chmod(temp, 0o755), os.Chtimes(temp, info.ModTime(), info.ModTime())); err != nil {
		return err
	}
	// The version goes first, so that after a kill an older release still holds back.
	if err := e.replace(privateTarget(e.launcherVersionPath()), retried, []byte(e.Version+"\n")); err != nil {
		return err
	}
	if e.Machine.OS == "windows" {
		// A running program cannot be replaced or removed there, only moved aside.
		aside, _ := filepath.Glob(binary.temp("old-*"))
		for _, old := range aside {
			_ = os.Remove(old)
		}
		_ = os.Rename(path, binary.temp("old-"+newRunID()))
	}
	return e.rename(temp, path)
}
