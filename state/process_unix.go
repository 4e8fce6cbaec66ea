//go:build unix

package state

import (
	"os/exec"
	"syscall"
)

// stopChildrenToo gives a command its own process group, so that a time limit
// also ends the Terraform that a wrapper started.
func stopChildrenToo(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
