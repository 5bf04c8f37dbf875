package process

import "golang.org/x/sys/unix"

// processes lists what is running, or nothing if the kernel does not tell.
func processes() []proc {
	const zombie = 5 // SZOMB in sys/proc.h
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	var procs []proc
	for i := range all {
		if p := &all[i]; p.Proc.P_stat != zombie {
			procs = append(procs, proc{
				pid: int(p.Proc.P_pid), parent: int(p.Eproc.Ppid), group: int(p.Eproc.Pgid),
				name: unix.ByteSliceToString(p.Proc.P_comm[:]),
			})
		}
	}
	return procs
}
