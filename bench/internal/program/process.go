package program

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/prometheus/procfs"
)

// Process is a process id. Its figures come from /proc, so they need Linux.
type Process int

// CPU is the time that it has run, in user and kernel mode.
func (p Process) CPU() (time.Duration, error) {
	process, err := procfs.NewProc(int(p))
	if err != nil {
		return 0, err
	}
	stat, err := process.Stat()
	return time.Duration(stat.CPUTime() * float64(time.Second)), err
}

// PeakMemory is the most bytes that it has had resident.
func (p Process) PeakMemory() (uint64, error) {
	process, err := procfs.NewProc(int(p))
	if err != nil {
		return 0, err
	}
	status, err := process.NewStatus()
	return status.VmHWM, err
}

// Engine finds the embedded ClickHouse of a data directory.
func Engine(dataDir string) (Process, error) {
	run, err := os.Stat(filepath.Join(dataDir, "run"))
	if err != nil {
		return 0, err
	}
	all, err := procfs.AllProcs()
	if err != nil {
		return 0, err
	}
	for _, process := range all {
		dir, _ := os.Stat(fmt.Sprintf("/proc/%d/cwd", process.PID)) // a process may have ended since
		words, _ := process.CmdLine()
		if os.SameFile(dir, run) && slices.Contains(words, "embedded-clickhouse") {
			return Process(process.PID), nil
		}
	}
	return 0, fmt.Errorf("no embedded ClickHouse runs on %s", dataDir)
}
