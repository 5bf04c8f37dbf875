//go:build unix

package process

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// watchdog covers SIGKILL, which many hosts send soon after SIGTERM. It is a
// shell that reads process groups from a pipe, and stops them if our death closes
// it. Where there is no shell the watchdog is nil, and the server runs all the same.
type watchdog struct {
	cmd  *exec.Cmd
	pipe io.Writer
}

const watchdogScript = `grace=$1; shift
while read -r group; do set -- "$@" "$group"; done
for group; do kill -s TERM -- "-$group"; done
sleep "$grace"
for group; do kill -s KILL -- "-$group"; done`

func startWatchdog() *watchdog {
	cmd := exec.Command("/bin/sh", "-c", watchdogScript, "mcpform-watchdog", strconv.Itoa(int(Grace.Seconds())))
	cmd.Dir, cmd.Env = "/", []string{"PATH=" + defaultPath + ":" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // a host may kill our whole group
	pipe, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil
	}
	return &watchdog{cmd, pipe}
}

func (w *watchdog) add(group int) {
	if w != nil {
		fmt.Fprintln(w.pipe, group)
	}
}

func (w *watchdog) dismiss() {
	if w != nil {
		_ = w.cmd.Process.Kill() // fails only if it is gone
		_ = w.cmd.Wait()         // reports that kill
	}
}
