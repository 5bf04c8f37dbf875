package process

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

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
