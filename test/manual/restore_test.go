package manual_test

import (
	"os/exec"
	"testing"

	"github.com/ringkv/ringkv/test/manual"
)

// The emulator restores at once, so shell functions play a restore that takes two hours.
func TestTheDocumentedWaitOutlastsARestore(t *testing.T) {
	const slowAWS = `now=0
		sleep() { now=$((now + $1)); }
		aws() { case "$2" in describe-table) if [ $now -lt 7200 ]; then echo CREATING; else echo ACTIVE; fi;; esac; }
	`
	commands := manual.BlockWith(t, "docs/running/backup.md", "restore-table-to-point-in-time")
	out, err := exec.CommandContext(t.Context(), "sh", "-c", slowAWS+commands+"echo $now").CombinedOutput()
	if err != nil || string(out) != "7200\n" {
		t.Errorf("the wait ended after %q seconds (%v)", out, err)
	}
}
