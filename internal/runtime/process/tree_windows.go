package process

import (
	"context"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// tree is a server in a job object that ends all its processes when the launcher
// ends, however that happens.
type tree struct{}

func (tree) start(cmd *exec.Cmd) error {
	_ = joinJob() // a sandbox may forbid it, and the server should run all the same
	return cmd.Start()
}

// joinJob puts the launcher itself in the job, so that no child can start outside
// it. The job's only handle stays open until we exit.
func joinJob() error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
		windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return err
	}
	return windows.AssignProcessToJobObject(job, windows.CurrentProcess())
}

// The job keeps track of the descendants. There are no signals: the closed input is the polite request.
func (tree) survey()               {}
func (tree) alive() bool           { return false }
func (tree) signal(syscall.Signal) {}
func (tree) release()              {}

// watchParent calls gone when the host dies.
func watchParent(_ context.Context, parent int, gone func()) {
	handle, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(parent))
	if err != nil {
		return // the end of input remains
	}
	if _, err := windows.WaitForSingleObject(handle, windows.INFINITE); err == nil {
		gone()
	}
}

// processes lists what is running, or nothing if Windows does not tell.
func processes() []proc {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPPROCESS, 0)
	if err != nil {
		return nil
	}
	defer windows.CloseHandle(snapshot) //nolint:errcheck // it was only read
	var procs []proc
	var entry windows.ProcessEntry32
	entry.Size = uint32(unsafe.Sizeof(entry))
	err = windows.Process32First(snapshot, &entry)
	for err == nil {
		procs = append(procs, proc{
			pid: int(entry.ProcessID), parent: int(entry.ParentProcessID), name: windows.UTF16ToString(entry.ExeFile[:]),
		})
		err = windows.Process32Next(snapshot, &entry)
	}
	return procs
}
