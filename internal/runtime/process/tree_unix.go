//go:build unix

package process

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// tree is a server's process group and the groups that its descendants have
// made. A daemon that has left both its parent and its group is not part of it.
type tree struct {
	groups   []int
	watchdog *watchdog
}

func (t *tree) start(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	t.watchdog = startWatchdog() // while the server boots
	t.add(cmd.Process.Pid)
	return nil
}

func (t *tree) add(group int) {
	t.groups = append(t.groups, group)
	t.watchdog.add(group)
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

// alive reports whether any process is left. Zombies do not count: in a container, nobody may ever collect them.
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

func (t *tree) release() { t.watchdog.dismiss() }

// parentGone is closed when the host dies. Its end of our input usually closes
// too, but not if another of its children has inherited it.
func parentGone(ctx context.Context) <-chan struct{} {
	gone, parent := make(chan struct{}), os.Getppid()
	go func() {
		for os.Getppid() == parent {
			select {
			case <-time.After(time.Second):
			case <-ctx.Done():
				return
			}
		}
		close(gone)
	}()
	return gone
}
