// Package metrics tells Prometheus how an installation is doing.
package metrics

import (
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/redis/go-redis/v9"

	"assay/internal/domain/row"
	"assay/internal/store"
)

const (
	lookLimit = 3 * time.Second
	// lookLasts keeps callers of /metrics from loading the database.
	lookLasts = time.Second
)

// Figures gives the current entities, or an error while there are none yet.
type Figures interface {
	CurrentEntities() (row.Set, error)
}

// Metrics gathers the figures of one process, and of the data that it sees.
type Metrics struct {
	// More are the workers' own series. They are added before Handler is called.
	More []prometheus.Collector

	store   *store.Store
	redis   *redis.Client
	figures Figures
	clock   clockwork.Clock

	requests *prometheus.CounterVec
	latency  *prometheus.HistogramVec
	reused   prometheus.Counter
	carried  *prometheus.CounterVec

	mu       sync.Mutex
	lookedAt time.Time
	looked   gauges
}

// New makes Metrics that have counted nothing.
func New(st *store.Store, client *redis.Client, figures Figures, clock clockwork.Clock) *Metrics {
	return &Metrics{
		store: st, redis: client, figures: figures, clock: clock,
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "assay_http_requests_total", Help: "Requests answered, refusals included.",
		}, []string{"route", "status"}),
		latency: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "assay_http_request_duration_seconds", Help: "Time to answer a request, streams left out.",
			Buckets: []float64{.001, .005, .025, .1, .25, 1, 5, 30},
		}, []string{"route"}),
		reused: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "assay_graphql_replies_reused_total", Help: "Requests to /graphql that were answered from the reply cache.",
		}),
		carried: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "assay_carried_over_entities_total", Help: "Entities whose carried-over figures were compared with the daily computation from nothing.",
		}, []string{"result"}),
	}
}

// Observe counts an answered request.
func (m *Metrics) Observe(route string, status int, took time.Duration, stream, reused bool) {
	if reused {
		m.reused.Inc()
	}
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	if !stream {
		m.latency.WithLabelValues(route).Observe(took.Seconds())
	}
}

// ObserveCarryOver counts the outcome of a daily check of the carried-over figures.
func (m *Metrics) ObserveCarryOver(same, different int) {
	m.carried.WithLabelValues("same").Add(float64(same))
	m.carried.WithLabelValues("different").Add(float64(different))
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(m, m.requests, m.latency, m.reused, m.carried, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	registry.MustRegister(m.More...)
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true})
}

// Describe names nothing, because a figure that is unknown is left out and not given as zero.
func (*Metrics) Describe(chan<- *prometheus.Desc) {}

// Collect gives the state of the data.
func (m *Metrics) Collect(out chan<- prometheus.Metric) {
	for _, metric := range m.state() {
		out <- metric
	}
}

func (m *Metrics) state() gauges {
	m.mu.Lock()
	defer m.mu.Unlock()
	if time.Since(m.lookedAt) > lookLasts {
		var g gauges
		if entities, err := m.figures.CurrentEntities(); err == nil {
			g.ofEntities(entities, m.clock.Now())
		}
		g.add("redis_up", "Whether Redis answers.", succeeds(func(ctx context.Context) error { return m.redis.Ping(ctx).Err() }))
		up := succeeds(func(ctx context.Context) error { return g.ofStore(ctx, m.store) })
		g.add("clickhouse_up", "Whether ClickHouse answers.", up)
		m.looked, m.lookedAt = g, time.Now()
	}
	return m.looked
}

func succeeds(look func(context.Context) error) float64 {
	ctx, cancel := context.WithTimeout(context.Background(), lookLimit)
	defer cancel()
	if look(ctx) != nil {
		return 0
	}
	return 1
}
