package probing

import (
	"errors"
	"syscall"
)

// onlyLoopback keeps a socket that listens on every address from all other interfaces.
func onlyLoopback(_, _ string, socket syscall.RawConn) error {
	var bindErr error
	err := socket.Control(func(fd uintptr) { bindErr = syscall.BindToDevice(int(fd), "lo") })
	return errors.Join(err, bindErr)
}
