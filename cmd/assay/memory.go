package main

import (
	"os"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/rs/zerolog"
)

// gcPercent is how far the heap may grow between collections. Go's own 100 would double the memory of every entity.
// Their rows have few pointers, so collecting more often costs little.
const gcPercent = 25

// limitMemory has Go collect garbage sooner, and harder still near a container's limit. GOGC and GOMEMLIMIT override this.
func limitMemory(log zerolog.Logger) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	if _, err := memlimit.Set(); err != nil {
		log.Debug().Err(err).Msg("no memory limit was taken from the container")
	}
}
