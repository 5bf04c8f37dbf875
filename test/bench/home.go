package main

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpform/mcpform/test/conformance/sandbox"
)

// home is a scratch home folder with a project in it.
type home struct {
	dir, project string
	// env is set on top of the sandbox's.
	env []string
}

// newHome makes a home whose project holds files, by relative path.
func (s *suite) newHome(files map[string]string) (home, error) {
	dir, err := os.MkdirTemp(s.dir, "home-")
	if err != nil {
		return home{}, err
	}
	h := home{dir: dir, project: filepath.Join(dir, "project")}
	for name, content := range files {
		path := filepath.Join(h.project, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return h, err
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return h, err
		}
	}
	return h, os.MkdirAll(h.project, 0o700)
}

// command prepares mcpform, a pinned tool or an absolute path to run in the project.
func (h home) command(argv ...string) (*exec.Cmd, error) {
	path, err := sandbox.Tool(argv[0])
	cmd := exec.Command(path, argv[1:]...)
	cmd.Dir, cmd.Env = h.project, append(sandbox.Env(h.dir), h.env...)
	return cmd, err
}

// time runs a command, which must succeed, from start to exit.
func (h home) time(argv ...string) (time.Duration, error) {
	cmd, err := h.command(argv...)
	if err != nil {
		return 0, err
	}
	var out bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &out
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return 0, fmt.Errorf("%s: %w\n%.2000s", strings.Join(argv, " "), err, &out)
	}
	return time.Since(start), nil
}

// times is the trial that repeats one command.
func (h home) times(argv ...string) trial {
	return func() (time.Duration, error) { return h.time(argv...) }
}

// peak runs a command and returns its largest resident size in MB. It asks GNU
// time because Linux counts our own size towards that of our children.
func (h home) peak(argv ...string) (float64, error) {
	report := filepath.Join(h.dir, "peak")
	if _, err := h.time(append([]string{"time", "--format=%M", "--output", report}, argv...)...); err != nil {
		return 0, err
	}
	text, err := os.ReadFile(report)
	if err != nil {
		return 0, err
	}
	kb, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	return kb * 1024 / 1e6, err
}

// storeSecret starts a keyring for the home, with the secret TOKEN in it.
func (h *home) storeSecret() (stop func(), err error) {
	command := func(name string, args ...string) *exec.Cmd {
		cmd, err := h.command(append([]string{name}, args...)...)
		cmd.Err = err
		return cmd
	}
	var daemons []*exec.Cmd
	stop = func() {
		for _, daemon := range slices.Backward(daemons) {
			_, _ = daemon.Process.Kill(), daemon.Wait() // the wait reports that kill
		}
	}
	run := filepath.Join(h.dir, "run")
	bus, address, err := sandbox.StartBus(command, run)
	if err != nil {
		return stop, err
	}
	daemons, h.env = append(daemons, bus), []string{"DBUS_SESSION_BUS_ADDRESS=" + address, "XDG_RUNTIME_DIR=" + run}
	keyring, err := sandbox.StartKeyring(command)
	if err != nil {
		return stop, err
	}
	daemons = append(daemons, keyring)
	set := command("mcpform", "secrets", "set", "TOKEN")
	set.Stdin = strings.NewReader(rand.Text())
	return stop, set.Run()
}
