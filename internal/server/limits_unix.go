//go:build unix

package server

import "syscall"

// processLimits reads the limit on descriptors, which Go has raised as far as it may.
func processLimits() (limits, error) {
	var files syscall.Rlimit
	err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files)
	return limitsFor(int(min(files.Cur, 1<<20))), err
}
