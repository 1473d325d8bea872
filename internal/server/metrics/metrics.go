// Package metrics is what ringkv serve tells Prometheus. Observe counts each request as it
// ends, and Text adds the state of the store as it is at the scrape. The Lambda does not link it.
package metrics

import (
	"context"
	"strconv"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/common/expfmt"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/internal/base/requestlog"
	"github.com/ringkv/ringkv/store"
)

const (
	// maxTokens bounds the series where short-lived tokens come and go. Later names count as otherTokens.
	maxTokens   = 1000
	otherTokens = "(other)"
)

// Metrics is safe for concurrent use.
type Metrics struct {
	manager  *core.Manager
	engine   store.Store
	registry *prometheus.Registry

	requests, bytesIn, bytesOut *prometheus.CounterVec
	durations                   *prometheus.HistogramVec
	// anonymous is indexed by a status's first digit. Its series all exist from the start.
	anonymous [6]prometheus.Counter

	// known maps labels to series, which spares a request four look-ups by label.
	known  sync.Map
	naming sync.Mutex
	tokens map[string]bool
}

type labels struct {
	kind, token string
	status      int
}

type series struct {
	requests, bytesIn, bytesOut prometheus.Counter
	durations                   prometheus.Observer
}

// New returns the metrics of a manager and its engine.
func New(manager *core.Manager, engine store.Store) *Metrics {
	m := &Metrics{manager: manager, engine: engine, registry: prometheus.NewRegistry(), tokens: map[string]bool{}}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(m.registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	m.requests = counter("ringkv_requests_total", "Requests by operation, status and the token's name. Minted tokens and JWTs count under their minter or trust rule.", "op", "status", "token")
	m.bytesIn = counter("ringkv_request_bytes_total", "Bytes of request bodies, by the token's name.", "token")
	m.bytesOut = counter("ringkv_reply_bytes_total", "Bytes of reply bodies, by the token's name.", "token")
	m.durations = promauto.With(m.registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "ringkv_request_duration_seconds", Help: "Time from a request's headers to its reply, by operation.",
		Buckets: []float64{.0001, .00025, .0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10, 30},
	}, []string{"op"})
	anonymous := counter("ringkv_anonymous_requests_total", "Requests answered without a token being accepted, by class of status.", "status")
	for digit := 2; digit < len(m.anonymous); digit++ {
		m.anonymous[digit] = anonymous.WithLabelValues(strconv.Itoa(digit) + "xx")
	}
	return m
}

// Observe is a requestlog.Observer.
func (m *Metrics) Observe(_ context.Context, o requestlog.Outcome) {
	if o.Caller == "" {
		m.anonymous[o.Status/100].Inc()
		return
	}
	name, _, _ := strings.Cut(o.Caller, "/") // all subjects of a token or rule count as one
	s := m.seriesOf(labels{o.Kind, name, o.Status})
	s.requests.Inc()
	s.durations.Observe(o.Took.Seconds())
	s.bytesIn.Add(float64(o.BytesIn))
	s.bytesOut.Add(float64(o.BytesOut))
}

func (m *Metrics) seriesOf(l labels) *series {
	if s, ok := m.known.Load(l); ok {
		return s.(*series)
	}
	l.token = m.nameOf(l.token)
	s := &series{
		requests: m.requests.WithLabelValues(l.kind, strconv.Itoa(l.status), l.token), durations: m.durations.WithLabelValues(l.kind),
		bytesIn: m.bytesIn.WithLabelValues(l.token), bytesOut: m.bytesOut.WithLabelValues(l.token),
	}
	m.known.Store(l, s)
	return s
}

func (m *Metrics) nameOf(token string) string {
	m.naming.Lock()
	defer m.naming.Unlock()
	if !m.tokens[token] && len(m.tokens) >= maxTokens {
		return otherTokens
	}
	m.tokens[token] = true
	return token
}

// Text returns all metrics in Prometheus's text format.
func (m *Metrics) Text(ctx context.Context) (string, error) {
	families, err := prometheus.Gatherers{m.registry, m.state(ctx)}.Gather()
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(&text, family); err != nil {
			return "", err
		}
	}
	return text.String(), nil
}
