//go:build !linux

package probing

import (
	"errors"
	"fmt"
	"syscall"
)

func onlyLoopback(string, string, syscall.RawConn) error {
	return fmt.Errorf("the probes' target needs Linux: %w", errors.ErrUnsupported)
}
