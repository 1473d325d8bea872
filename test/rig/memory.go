package rig

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
)

// PeakMiB returns the most memory that the function has had resident. It needs Linux.
func (l *Lambda) PeakMiB(t testing.TB) int {
	t.Helper()
	pid, _ := os.ReadFile(l.pidFile)
	return peakMiB(t, strings.TrimSpace(string(pid)))
}

// PeakMiB is the same for a process.
func (p *Process) PeakMiB(t testing.TB) int {
	t.Helper()
	return peakMiB(t, strconv.Itoa(p.cmd.Process.Pid))
}

func peakMiB(t testing.TB, pid string) int {
	t.Helper()
	status, err := os.ReadFile("/proc/" + pid + "/status")
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int
	if _, _ = fmt.Sscan(line, &kibibytes); kibibytes == 0 {
		t.Fatalf("/proc shows no memory for process %s (%v)", pid, err)
	}
	return kibibytes >> 10
}
