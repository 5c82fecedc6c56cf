package embedded

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

const (
	childNameVariable = "ASSAY_EMBEDDED_CHILD"
	childDirVariable  = "ASSAY_EMBEDDED_DIR"
)

// canRunChild is false in a program that, started as a server, would run its own main again, without end.
var canRunChild bool

// RunChild must be the first call of main and of TestMain. In a process that was started as
// an embedded server it runs that server and exits; in any other it does nothing.
func RunChild() {
	name := os.Getenv(childNameVariable)
	if name == "" {
		canRunChild = true
		return
	}
	if err := runChild(name, os.Getenv(childDirVariable)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func runChild(name, dir string) error {
	access, err := readAccess(dir)
	if err != nil {
		return err
	}
	if err := os.WriteFile(PIDFile(dir, name), []byte(strconv.Itoa(os.Getpid())), 0o600); err != nil {
		return err
	}
	deserted, leave := context.WithCancel(context.Background())
	go func() {
		// An error means that the directory is gone, and with it any reason to stay.
		for lastOut == nil && err == nil {
			time.Sleep(5 * pollEvery)
			lastOut, err = tryLock(clientsLock(dir, name), exclusive)
		}
		leave()
	}()
	if name == redisName {
		return runRedis(deserted, dir, access)
	}
	return runClickHouse(deserted, dir, access)
}

// lastOut is the clients lock, kept from the garbage collector until the process exits.
var lastOut *os.File

// PIDFile holds the process id of the child that runs "clickhouse" or "redis".
func PIDFile(dir, server string) string { return filepath.Join(dir, "run", server+".pid") }
