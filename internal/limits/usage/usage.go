// Package usage counts how the API is used, in aggregate. Nothing in it tells one caller from another.
package usage

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/rs/zerolog"

	"assay/internal/platform/wait"
	"assay/internal/store/accounts"
)

// Dimension is a sort of thing that is counted. The names are stored.
type Dimension string

// The dimensions.
const (
	Operation   Dimension = "OPERATION"
	Route       Dimension = "ROUTE"
	Filter      Dimension = "FILTER"
	Client      Dimension = "CLIENT"
	Referrer    Dimension = "REFERRER"
	EmptySearch Dimension = "EMPTY_SEARCH"
)

const (
	flushEvery   = time.Minute
	flushTimeout = 5 * time.Second
	// maxValues is how many values of a dimension one process tells apart in a day.
	maxValues = 2000
	others    = "(other)"
)

// Store saves a process's running totals for a day.
type Store interface {
	RecordUsage(ctx context.Context, day time.Time, process string, totals []accounts.Usage) error
}

// Counter keeps one process's counts.
type Counter struct {
	store   Store
	clock   clockwork.Clock
	process string

	mu   sync.Mutex
	days map[time.Time]tally
}

type tally map[Dimension]map[string]*total

type total struct{ counted, stored uint64 }

// NewCounter makes a Counter that has counted nothing.
func NewCounter(st Store, clock clockwork.Clock) *Counter {
	return &Counter{store: st, clock: clock, process: rand.Text(), days: map[time.Time]tally{}}
}

type counterKey struct{}

// Into makes a context whose counts go to c.
func (c *Counter) Into(ctx context.Context) context.Context {
	return context.WithValue(ctx, counterKey{}, c)
}

// Count adds one, if the context has a Counter and the value is not empty.
func Count(ctx context.Context, dimension Dimension, value string) {
	if c, _ := ctx.Value(counterKey{}).(*Counter); c != nil && value != "" {
		c.add(dimension, value)
		if r, _ := ctx.Value(recordingKey{}).(*Recording); r != nil {
			c.mu.Lock()
			defer c.mu.Unlock()
			*r = append(*r, recorded{dimension, value})
		}
	}
}

// Recording is what was counted while a reply was made, for each time that it is reused.
type Recording []recorded

type recorded struct {
	dimension Dimension
	value     string
}

type recordingKey struct{}

// Into makes a context whose counts are also recorded in r.
func (r *Recording) Into(ctx context.Context) context.Context {
	return context.WithValue(ctx, recordingKey{}, r)
}

// CountAgain counts all that was recorded.
func (r Recording) CountAgain(ctx context.Context) {
	for _, count := range r {
		Count(ctx, count.dimension, count.value)
	}
}

func (c *Counter) today() time.Time { return c.clock.Now().UTC().Truncate(24 * time.Hour) }

func (c *Counter) add(dimension Dimension, value string) {
	today := c.today()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.days[today] == nil {
		c.days[today] = tally{}
	}
	values := c.days[today][dimension]
	if values == nil {
		values = map[string]*total{}
		c.days[today][dimension] = values
	}
	if values[value] == nil && len(values) >= maxValues {
		value = others
	}
	if values[value] == nil {
		values[value] = &total{}
	}
	values[value].counted++
}

// Run stores the counts every minute, and once more when ctx ends.
func (c *Counter) Run(ctx context.Context, log zerolog.Logger) {
	for ctx.Err() == nil {
		_ = wait.For(ctx, flushEvery) // what was counted is stored either way
		limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
		if err := c.Flush(limited); err != nil {
			log.Warn().Err(err).Msg("cannot store the usage counts")
		}
		cancel()
	}
}

// Flush stores the totals that have changed. Those that it cannot store wait for the next time.
func (c *Counter) Flush(ctx context.Context) error {
	for day, rows := range c.unstored() {
		if err := c.store.RecordUsage(ctx, day, c.process, rows); err != nil {
			return err
		}
		c.mu.Lock()
		for _, row := range rows {
			c.days[day][Dimension(row.Dimension)][row.Value].stored = row.Count
		}
		c.mu.Unlock()
	}
	return nil
}

// unstored also forgets the days that are over and stored.
func (c *Counter) unstored() map[time.Time][]accounts.Usage {
	c.mu.Lock()
	defer c.mu.Unlock()
	rows := map[time.Time][]accounts.Usage{}
	for day, dimensions := range c.days {
		for dimension, values := range dimensions {
			for value, t := range values {
				if t.counted > t.stored {
					rows[day] = append(rows[day], accounts.Usage{Dimension: string(dimension), Value: value, Count: t.counted})
				}
			}
		}
		if rows[day] == nil && day.Before(c.today()) {
			delete(c.days, day)
		}
	}
	return rows
}
