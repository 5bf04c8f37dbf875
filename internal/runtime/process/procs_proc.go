//go:build unix && !darwin

package process

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
)

// processes lists what is running, or nothing where there is no /proc.
func processes() []proc {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return nil
	}
	var procs []proc
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, err := os.ReadFile("/proc/" + entry.Name() + "/stat")
		nameStart, nameEnd := bytes.IndexByte(stat, '(')+1, bytes.LastIndexByte(stat, ')')
		if err != nil || nameEnd < nameStart {
			continue // it has ended
		}
		p, state := proc{pid: pid, name: string(stat[nameStart:nameEnd])}, ""
		afterName := stat[nameEnd+1:]
		if _, err := fmt.Sscan(string(afterName), &state, &p.parent, &p.group); err == nil && state != "Z" {
			procs = append(procs, p)
		}
	}
	return procs
}
