package monitors

import (
	"github.com/prometheus/client_golang/prometheus"

	"assay/ingest/probe"
)

// Metrics are the series of the monitors that this process checks. What is unknown is left out, not given as zero.
type Metrics struct {
	up, latency, expiry *prometheus.GaugeVec
	checks              *prometheus.CounterVec
}

// NewMetrics makes Metrics without series.
func NewMetrics() *Metrics {
	labels := []string{"monitor", "location"}
	gauge := func(name, help string) *prometheus.GaugeVec {
		return prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: "assay_monitor_" + name, Help: help}, labels)
	}
	return &Metrics{
		up:      gauge("up", "1 if the monitor's last check passed, and 0 if it failed."),
		latency: gauge("latency_seconds", "Time to the response headers in the monitor's last check."),
		expiry:  gauge("certificate_expiry_timestamp_seconds", "When the first certificate in the monitor's last valid chain expires."),
		checks: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "assay_monitor_checks_total", Help: "Checks of the monitor that passed, failed or were missed.",
		}, append(labels, "result")),
	}
}

// Collectors are for a registry.
func (m *Metrics) Collectors() []prometheus.Collector {
	return []prometheus.Collector{m.up, m.latency, m.expiry, m.checks}
}

// series are those of one monitor.
type series struct {
	*Metrics
	labels []string
}

func (s series) count(result string, n int) {
	s.checks.WithLabelValues(s.labels[0], s.labels[1], result).Add(float64(n))
}

func (s series) missed(n int) { s.count("missed", n) }

func (s series) observe(r probe.Result) {
	passed := 0
	if r.Passed {
		passed = 1
	}
	s.up.WithLabelValues(s.labels...).Set(float64(passed))
	s.count("passed", passed)
	s.count("failed", 1-passed)
	if r.LatencyMs == nil {
		s.latency.DeleteLabelValues(s.labels...)
	} else {
		s.latency.WithLabelValues(s.labels...).Set(float64(*r.LatencyMs) / 1000)
	}
	if !r.CertificateExpiry.IsZero() {
		s.expiry.WithLabelValues(s.labels...).Set(float64(r.CertificateExpiry.Unix()))
	}
}

func (s series) unknown() {
	s.up.DeleteLabelValues(s.labels...)
	s.latency.DeleteLabelValues(s.labels...)
}

func (s series) remove() {
	s.unknown()
	s.expiry.DeleteLabelValues(s.labels...)
	for _, result := range []string{"passed", "failed", "missed"} {
		s.checks.DeleteLabelValues(s.labels[0], s.labels[1], result)
	}
}
