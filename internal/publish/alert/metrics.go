package alert

import (
	"github.com/prometheus/client_golang/prometheus"

	"assay/internal/domain/notice"
)

// Metrics are the series of the deliveries that this process makes.
type Metrics struct {
	waiting  *prometheus.GaugeVec
	attempts *prometheus.CounterVec
}

// NewMetrics makes Metrics without series.
func NewMetrics() *Metrics {
	return &Metrics{
		waiting: prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: "assay_alert_outbox_notices", Help: "Notices that wait to be delivered to a target.",
		}, []string{"alert", "target"}),
		attempts: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "assay_alert_attempts_total", Help: "Attempts to deliver a notice, by whether the target accepted it.",
		}, []string{"alert", "target", "result"}),
	}
}

// Collectors are for a registry.
func (m *Metrics) Collectors() []prometheus.Collector {
	return []prometheus.Collector{m.waiting, m.attempts}
}

func (m *Metrics) countAttempt(alert string, target notice.Target, accepted bool) {
	result := "failed"
	if accepted {
		result = "accepted"
	}
	m.attempts.WithLabelValues(alert, string(target), result).Inc()
}
