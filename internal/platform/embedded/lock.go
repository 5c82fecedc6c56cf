package embedded

import (
	"context"
	"errors"
	"os"
	"syscall"
	"time"

	"assay/internal/platform/wait"
)

// File locks tie the processes together because the kernel frees them however their holder dies.
const (
	shared    = syscall.LOCK_SH
	exclusive = syscall.LOCK_EX

	pollEvery = 10 * time.Millisecond
)

// tryLock gives nil if someone else holds the lock. The lock goes with the file, into a child too.
func tryLock(path string, how int) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB); err == nil {
		return file, nil
	}
	release(file)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, nil
	}
	return nil, &os.PathError{Op: "lock", Path: path, Err: err}
}

func waitForLock(ctx context.Context, path string, how int) (*os.File, error) {
	for {
		if file, err := tryLock(path, how); file != nil || err != nil {
			return file, err
		}
		if err := wait.For(ctx, pollEvery); err != nil {
			return nil, err
		}
	}
}

func held(path string) bool {
	file, err := tryLock(path, exclusive)
	release(file)
	return file == nil && err == nil
}

func release(file *os.File) {
	if file != nil {
		_ = file.Close() // nothing was written
	}
}
