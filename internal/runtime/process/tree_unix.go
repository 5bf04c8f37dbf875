//go:build unix

package process

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// tree is a server's process group and the groups that its descendants have
// made. A daemon that has left both its parent and its group is not part of it.
type tree struct {
	groups []int
	// watchdog covers SIGKILL, which many hosts send soon after SIGTERM. It is a shell
	// that reads process groups from a pipe, and stops them if our death closes it.
	watchdog   *exec.Cmd
	toWatchdog io.Writer
}

const watchdogScript = `grace=$1; shift
while read -r group; do set -- "$@" "$group"; done
for group; do kill -s TERM -- "-$group"; done
sleep "$grace"
for group; do kill -s KILL -- "-$group"; done`

func (t *tree) start(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	t.startWatchdog() // while the server boots
	t.add(cmd.Process.Pid)
	return nil
}

// startWatchdog does nothing where there is no shell, and the server runs all the same.
func (t *tree) startWatchdog() {
	cmd := exec.Command("/bin/sh", "-c", watchdogScript, "mcpform-watchdog", strconv.Itoa(int(Grace.Seconds())))
	cmd.Dir, cmd.Env = "/", []string{"PATH=" + defaultPath + ":" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // a host may kill our whole group
	pipe, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		t.watchdog, t.toWatchdog = cmd, pipe
	}
}

func (t *tree) add(group int) {
	t.groups = append(t.groups, group)
	if t.watchdog != nil {
		fmt.Fprintln(t.toWatchdog, group)
	}
}

// survey adds the groups of descendants, which cannot be traced once their parents end.
func (t *tree) survey() {
	t.forgetGone()
	if len(t.groups) == 0 {
		return
	}
	procs, own := processes(), syscall.Getpgrp()
	members := map[int]bool{}
	for grown := true; grown; {
		grown = false
		for _, p := range procs {
			known := slices.Contains(t.groups, p.group)
			if members[p.pid] || !known && !members[p.parent] || p.group == own || p.group <= 1 {
				continue
			}
			members[p.pid], grown = true, true
			if !known {
				t.add(p.group)
			}
		}
	}
}

// forgetGone drops the groups that have ended, whose ids may be used again.
func (t *tree) forgetGone() {
	t.groups = slices.DeleteFunc(t.groups, func(group int) bool { return syscall.Kill(-group, 0) != nil })
}

// alive does not count zombies: in a container, nobody may ever collect them.
func (t *tree) alive() bool {
	t.forgetGone()
	if len(t.groups) == 0 {
		return false
	}
	procs := processes()
	return procs == nil || slices.ContainsFunc(procs, func(p proc) bool { return slices.Contains(t.groups, p.group) })
}

func (t *tree) signal(sig syscall.Signal) {
	t.survey()
	for _, group := range t.groups {
		_ = syscall.Kill(-group, sig) // it may have ended just now
	}
}

func (t *tree) release() {
	if t.watchdog != nil {
		_ = t.watchdog.Process.Kill() // fails only if it is gone
		_ = t.watchdog.Wait()         // reports that kill
	}
}

// watchParent calls gone when the host dies. Its end of our input usually closes
// too, but not if another of its children has inherited it.
func watchParent(ctx context.Context, parent int, gone func()) {
	for os.Getppid() == parent {
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return
		}
	}
	gone()
}
