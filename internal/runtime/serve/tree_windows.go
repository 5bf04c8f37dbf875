package serve

import (
	"context"
	"os"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// tree is a server in a job object that ends all its processes when the launcher
// ends, however that happens.
type tree struct{ server *os.Process }

func startTree(cmd *exec.Cmd) (*tree, error) {
	_ = joinJob() // a sandbox may forbid it, and the server should run all the same
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &tree{server: cmd.Process}, nil
}

// joinJob puts the launcher itself in the job, so that no child can start outside
// it. The job's only handle stays open until we exit.
func joinJob() error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return err
	}
	return windows.AssignProcessToJobObject(job, windows.CurrentProcess())
}

// The job keeps track of the descendants.
func (t *tree) survey()     {}
func (t *tree) alive() bool { return false }
func (t *tree) release()    {}

// signal can only kill. The closed input is the polite request here.
func (t *tree) signal(sig syscall.Signal) {
	if sig == syscall.SIGKILL {
		_ = t.server.Kill() // it may have ended just now
	}
}

// parentGone is closed when the host dies.
func parentGone(context.Context) <-chan struct{} {
	gone := make(chan struct{})
	go func() {
		parent, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(os.Getppid()))
		if err != nil {
			return // the end of input remains
		}
		if _, err := windows.WaitForSingleObject(parent, windows.INFINITE); err == nil {
			close(gone)
		}
	}()
	return gone
}
