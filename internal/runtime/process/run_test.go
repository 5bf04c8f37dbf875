//go:build unix

package process

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/mcpform/mcpform/internal/tail"
)

func script(t *testing.T, text string) Program {
	t.Helper()
	p, err := Program{Name: "sh", Args: []string{"sh", "-c", text}, Env: []string{"PATH=" + defaultPath}}.OnPath()
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestRunPassesInputOutputAndStatus(t *testing.T) {
	stdout, stderr := &tail.Buffer{Limit: 100}, &tail.Buffer{Limit: 100}
	status, err := script(t, "cat; echo log >&2; exit 3").Run(t.Context(), []byte("event"), stdout, stderr)
	printed, _ := stdout.Text()
	logged, _ := stderr.Text()
	if status != 3 || err != nil || printed != "event" || logged != "log\n" {
		t.Errorf("got %d, %v, %q and %q", status, err, printed, logged)
	}
}

// runUntilReady runs a program until it has logged a line, and then calls ready with that line and stops it.
// It returns once no process has the log open, so it hangs if one is left.
func runUntilReady(t *testing.T, p Program, ready func(line string)) {
	t.Helper()
	log, theirs, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	stopped := errors.New("stopped")
	ctx, stop := context.WithCancelCause(t.Context())
	go func() {
		line, _ := bufio.NewReader(log).ReadString('\n')
		ready(strings.TrimSpace(line))
		stop(stopped)
	}()
	if _, err := p.Run(ctx, nil, io.Discard, theirs); !errors.Is(err, stopped) {
		t.Errorf("got %v", err)
	}
	closeAll(theirs)
	if rest, err := io.ReadAll(log); len(rest) > 0 || err != nil {
		t.Errorf("after the stop: %q, %v", rest, err)
	}
}

func TestRunKillsAllThatTheProgramHasStarted(t *testing.T) {
	runUntilReady(t, script(t, "(echo ready >&2; sleep 60; echo survived >&2) & wait"), func(string) {})
}

func TestOnlyAProgramThatMayPromptStaysInOurGroup(t *testing.T) {
	for _, mayPrompt := range []bool{false, true} {
		p := script(t, "echo $$ >&2; exec sleep 3600")
		p.MayPrompt = mayPrompt
		runUntilReady(t, p, func(line string) {
			pid, _ := strconv.Atoi(line)
			if group, err := syscall.Getpgid(pid); err != nil || (group == syscall.Getpgrp()) != mayPrompt {
				t.Errorf("MayPrompt is %v, and the group of %q is %d: %v", mayPrompt, line, group, err)
			}
		})
	}
}
