package daemon

import (
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/azdrift/azdrift/internal/events"
	"github.com/azdrift/azdrift/internal/pass"
)

const prefix = "azdrift_"

// metrics count what happens. No label holds a source or a resource, so the
// number of series doesn't grow with what is watched.
type metrics struct {
	registry                     *prometheus.Registry
	passes, requests, deliveries *prometheus.CounterVec
	messages, rechecks           *prometheus.CounterVec
	duration                     prometheus.Histogram
}

func newMetrics(version string, current func() *status, now func() time.Time) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), gauges{current, now})
	factory := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: prefix + name, Help: help}, labels)
	}
	m := &metrics{
		registry:   registry,
		passes:     counter("passes_total", "Finished passes, by result.", "result"),
		requests:   counter("arm_requests_total", "Requests to Azure Resource Manager, retries included.", "method", "code"),
		deliveries: counter("deliveries_total", "Attempts to deliver a digest.", "notifier", "result"),
		messages:   counter("event_messages_total", "Messages taken from the event queue, by what they were.", "result"),
		rechecks:   counter("event_passes_total", "Finished passes over what events named, by result.", "result"),
		duration: factory.NewHistogram(prometheus.HistogramOpts{
			Name: prefix + "pass_duration_seconds", Help: "How long passes took.", Buckets: []float64{1, 2.5, 5, 10, 30, 60, 120, 300, 600, 1200},
		}),
	}
	factory.NewGauge(prometheus.GaugeOpts{
		Name: prefix + "build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version, "goversion": runtime.Version()},
	}).Set(1)
	// A series that starts at 1 shows no increase, so each starts at 0.
	for _, result := range []outcome{complete, incomplete, failed} {
		m.passes.WithLabelValues(string(result))
	}
	return m
}

func (m *metrics) expectDeliveries(notifiers []pass.Notifier) {
	for _, n := range notifiers {
		m.deliveries.WithLabelValues(n.Name, "sent")
		m.deliveries.WithLabelValues(n.Name, "failed")
	}
}

func (m *metrics) countPass(result pass.Result) {
	m.passes.WithLabelValues(string(outcomeOf(result))).Inc()
	m.duration.Observe(result.Finished.Sub(result.Started).Seconds())
	m.countDeliveries(result.Deliveries)
}

func (m *metrics) expectEvents() {
	for _, result := range []events.Outcome{events.Matched, events.Ignored, events.Invalid} {
		m.messages.WithLabelValues(string(result))
	}
	for _, result := range []outcome{complete, incomplete} {
		m.rechecks.WithLabelValues(string(result))
	}
}

func (m *metrics) countMessage(result events.Outcome) {
	m.messages.WithLabelValues(string(result)).Inc()
}

func (m *metrics) countRecheck(result pass.Result) {
	m.rechecks.WithLabelValues(string(recheckOutcome(result))).Inc()
	m.countDeliveries(result.Deliveries)
}

func (m *metrics) countDeliveries(deliveries []pass.Delivery) {
	for _, delivery := range deliveries {
		label := "sent"
		if delivery.Err != nil {
			label = "failed"
		}
		m.deliveries.WithLabelValues(delivery.Notifier, label).Inc()
	}
}

// distinctCodes each call for something else from an operator.
var distinctCodes = []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusTooManyRequests}

func (m *metrics) countRequest(method string, status int) {
	code := strconv.Itoa(status/100) + "xx"
	switch {
	case status == 0:
		code = "none"
	case slices.Contains(distinctCodes, status):
		code = strconv.Itoa(status)
	}
	m.requests.WithLabelValues(method, code).Inc()
}
