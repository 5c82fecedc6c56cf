//go:build !linux

package embedded

import "syscall"

// Only Linux can have a process killed when its parent dies.
func dieWithParent() *syscall.SysProcAttr { return nil }
