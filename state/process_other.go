//go:build !unix

package state

import "os/exec"

// stopChildrenToo does nothing where there are no process groups.
func stopChildrenToo(*exec.Cmd) {}
