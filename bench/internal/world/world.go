// Package world is the benchmark's simulated load. The same size always gives the same entities and values.
package world

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"assay/internal/domain/fact"
)

// The reference load.
const (
	FullServices = 120_000
	FullScored   = 30_000
	Days         = 30
)

// World is the entities of one size of the load. Their hosts are under .example, and nothing dials them.
type World struct {
	End      time.Time     // its facts lie in the Days before this
	Interval fact.Interval // of every service's checks
	Services []fact.ID     // x402 services and MCP servers
	Scored   []fact.ID     // applications and models

	habits []habit // of each service
}

// New makes the world at a share of the reference load. Services are checked hourly up to the full size, and daily beyond it.
func New(share float64, end time.Time) *World {
	w := &World{End: fact.Moment(end), Interval: fact.Hourly}
	if share > 1 {
		w.Interval = fact.Daily
	}
	for i := range int(math.Round(share * FullServices)) {
		random := randomFor(services, i)
		w.Services, w.habits = append(w.Services, serviceID(i, random)), append(w.habits, newHabit(random, w.Every()))
	}
	for i := range int(math.Round(share * FullScored)) {
		w.Scored = append(w.Scored, scoredID(i, randomFor(scored, i)))
	}
	return w
}

// Start is when the first facts are dated.
func (w *World) Start() time.Time { return w.End.AddDate(0, 0, -Days) }

// stream keeps apart the random numbers of different sorts of fact.
type stream uint64

const (
	services stream = iota + 1
	scored
	listings
	readings
	probes
)

func randomFor(s stream, n int) *rand.Rand {
	const spread = 0x9e3779b97f4a7c15
	return rand.New(rand.NewPCG(uint64(s)*spread, uint64(n)*spread))
}

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

// owner gives a few publishers many entities, as the registries have.
func owner(random *rand.Rand) string {
	n := int(math.Pow(20_000, random.Float64()))
	return fmt.Sprintf("%s%s%d", trees[n%len(trees)], things[n/len(trees)%len(things)], n)
}

func serviceID(i int, random *rand.Rand) fact.ID {
	if i%10 < 3 {
		return fact.ID(fmt.Sprintf("mcp:io.github.%s/%s-%s-mcp-%d", owner(random), pick(random, things), pick(random, verbs), i))
	}
	return fact.ID(fmt.Sprintf("x402:https://api.%s.example/v%d/%s/%s-%d", owner(random), 1+random.IntN(2), pick(random, things), pick(random, verbs), i))
}

func scoredID(i int, random *rand.Rand) fact.ID {
	if i%10 == 0 {
		return fact.ID(fmt.Sprintf("model:%s/%s-%d-%db", pick(random, trees), pick(random, things), i, 1+random.IntN(400)))
	}
	return fact.ID(fmt.Sprintf("github:%s/%s-agent-%d", owner(random), pick(random, things), i))
}

// Every is the time between two checks of a service.
func (w *World) Every() time.Duration {
	if w.Interval == fact.Daily {
		return 24 * time.Hour
	}
	return time.Hour
}

// ChecksPerDay is how many each service gets.
func (w *World) ChecksPerDay() int { return int(24 * time.Hour / w.Every()) }
