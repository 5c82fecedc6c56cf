// Command bench measures Assay on a simulated load, with default settings.
// docs/running/performance.md has the method and the current figures.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"assay/bench/internal/program"
	"assay/internal/platform/embedded"
)

type options struct {
	shares        []float64
	only          []string
	dir, profile  string
	rounds        int
	load, arrival time.Duration
}

// part is one group of measurements, for the sizes up to most.
type part struct {
	name    string
	most    float64
	measure func(*testbed, context.Context) error
}

// Those that share a running `serve` come last. The hour is left out unless it is named, since it waits for the clock.
var parts = []part{
	{"import", 1, (*testbed).measureImport},
	{"windows", 1, (*testbed).measureWindows},
	{"groups", 1, (*testbed).measureGroups},
	{"ratings", 1, (*testbed).measureRatings},
	{"probes", 1, (*testbed).measureProbing},
	{"monitors", 1, (*testbed).measureMonitors},
	{"index", 1, (*testbed).measureIndex},
	{"requests", anySize, (*testbed).measureRequests},
	{"search", anySize, (*testbed).measureSearch},
	{"past", anySize, (*testbed).measurePast},
	{"dashboard", 1, (*testbed).measureDashboard},
	{"freshness", anySize, (*testbed).measureFreshness},
	{"hour", anySize, (*testbed).measureFullHour},
	{"rebuild", 1, (*testbed).measureRebuild},
}

const anySize = math.MaxFloat64

func main() {
	embedded.RunChild()
	log.SetFlags(log.Ltime)
	var names []string
	for _, p := range parts {
		names = append(names, p.name)
	}
	var o options
	pflag.Float64SliceVar(&o.shares, "sizes", []float64{0.1, 1, 10}, "multiples of the full size")
	pflag.StringSliceVar(&o.only, "only", slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "hour" }), "the parts to run")
	pflag.StringVar(&o.dir, "keep", "", "keep the loaded data in this `DIR`, and use what is already there")
	pflag.StringVar(&o.profile, "profile", "", "write a CPU profile of the parts that run in this process to this `FILE`")
	pflag.IntVar(&o.rounds, "rounds", 3, "how often each side is timed at the least; its best counts")
	pflag.DurationVar(&o.load, "load", 3*time.Second, "the length of one round of requests")
	pflag.DurationVar(&o.arrival, "arrival", 60*time.Second, "how long arriving probes are watched")
	pflag.Parse()
	for _, name := range o.only {
		if !slices.Contains(names, name) {
			log.Fatalf("there is no part %q: use %s", name, strings.Join(names, ", "))
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	results, err := run(ctx, o)
	stop()
	fmt.Print(results)
	if err != nil {
		log.Fatal(err)
	}
}

// run gives what it had measured when it failed, too.
func run(ctx context.Context, o options) (all report, err error) {
	if o.rounds < 1 || len(o.shares) == 0 || slices.Min(o.shares) < 0.001 {
		return nil, errors.New("--rounds must be at least 1, and --sizes at least 0.001")
	}
	scratch, err := os.MkdirTemp("", "assay-bench-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if o.dir == "" {
		o.dir = scratch
	}
	if o.profile != "" {
		profile, failed := os.Create(o.profile)
		if failed != nil {
			return nil, failed
		}
		defer func() { err = errors.Join(err, profile.Close()) }()
		if err := pprof.StartCPUProfile(profile); err != nil {
			return nil, err
		}
		defer pprof.StopCPUProfile()
	}
	log.Print("building assay")
	binary, err := program.Build(ctx, scratch, "assay/cmd/assay")
	for i := 0; i < len(o.shares) && err == nil; i++ {
		s := &testbed{options: o, scratch: scratch, results: &sizeResults{share: o.shares[i]}}
		all = append(all, s.results)
		err = s.run(ctx, binary, filepath.Join(o.dir, fmt.Sprint("size-", o.shares[i])))
	}
	return all, err
}
