package notify

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/azdrift/azdrift/compare"
	"github.com/azdrift/azdrift/internal/armid"
)

const (
	// An alert resolves itself at its endsAt. That is far enough off for a weekly job, and so
	// that a stopped daemon does not read as an all-clear.
	alertLasts = 8 * 24 * time.Hour
	// Alertmanager ignores an end that its own clock has not reached.
	clockSkew = time.Minute
	// resolveRepeatsFor is what Alertmanager asks of its clients.
	resolveRepeatsFor = 5 * time.Minute
	alertsPerRequest  = 64
	maxLabelBytes     = 1000
)

func init() {
	formats["alertmanager"] = format{
		newPager:     func(n *Notifier, _ Options) pager { return &alertmanager{notifier: n, busy: semaphore.NewWeighted(1)} },
		path:         "/api/v2/alerts",
		takesHeaders: true,
		hints: hints{byStatus: map[int]string{
			http.StatusUnauthorized: "check the credentials in the URL or the headers",
			http.StatusNotFound:     "the URL must be Alertmanager's own, with its route prefix if it has one",
		}},
	}
}

type alertmanager struct {
	notifier *Notifier
	// busy guards alerts, and keeps a repeat from overtaking a resolve.
	busy *semaphore.Weighted
	// alerts are those to repeat.
	alerts map[alertID]alert
}

type alertID struct {
	key      string
	severity compare.Severity
}

type alert struct {
	Labels       map[string]string `json:"labels"`
	Annotations  map[string]string `json:"annotations"`
	StartsAt     time.Time         `json:"startsAt"`
	EndsAt       time.Time         `json:"endsAt"`
	GeneratorURL string            `json:"generatorURL,omitempty"`
}

// ended moves the start too if need be, since Alertmanager refuses one after the end.
func (a alert) ended(now time.Time) alert {
	if a.EndsAt = now.Add(-clockSkew); a.StartsAt.After(a.EndsAt) {
		a.StartsAt = a.EndsAt
	}
	return a
}

func (m *alertmanager) send(ctx context.Context, pages []Page, now time.Time) (sent, tried int, err error) {
	alerts := map[alertID]alert{}
	for _, page := range pages {
		if alerts[alertID{page.Key, page.Severity}], err = m.alertOf(page, now); err != nil {
			return 0, 0, fmt.Errorf("build the message: %w", err)
		}
	}
	if err := m.busy.Acquire(ctx, 1); err != nil {
		return 0, 0, m.notifier.sender.unreachable(err)
	}
	defer m.busy.Release(1)
	for id, old := range m.alerts {
		if _, found := alerts[id]; found {
			continue
		}
		if old.EndsAt.IsZero() { // Another process on the same ledger has resolved it, and a repeat may have undone that.
			old = old.ended(now)
		}
		alerts[id] = old
	}
	m.alerts = alerts
	if err := m.post(ctx, now); err != nil {
		return 0, len(pages), err
	}
	return len(pages), len(pages), nil
}

func (m *alertmanager) resend(ctx context.Context, now time.Time) (int, error) {
	if !m.busy.TryAcquire(1) {
		return 0, nil // They are being sent.
	}
	defer m.busy.Release(1)
	err := m.post(ctx, now)
	return len(m.alerts), err
}

// post sends all alerts. One that has no end yet gets one from now.
func (m *alertmanager) post(ctx context.Context, now time.Time) error {
	maps.DeleteFunc(m.alerts, func(_ alertID, a alert) bool {
		return !a.EndsAt.IsZero() && now.Sub(a.EndsAt) > clockSkew+resolveRepeatsFor
	})
	var alerts []alert
	for _, a := range m.alerts {
		a.StartsAt, a.EndsAt = a.StartsAt.UTC(), cmp.Or(a.EndsAt, now.Add(alertLasts)).UTC()
		alerts = append(alerts, a)
	}
	// What fires goes first, so that a change of severity leaves no gap.
	slices.SortFunc(alerts, func(a, b alert) int {
		return cmp.Or(b.EndsAt.Compare(a.EndsAt), cmp.Compare(a.Labels["key"], b.Labels["key"]))
	})
	for batch := range slices.Chunk(alerts, alertsPerRequest) {
		body, err := json.Marshal(batch)
		if err == nil {
			err = m.notifier.post(ctx, body)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *alertmanager) alertOf(page Page, now time.Time) (alert, error) {
	text, err := textOf(page, m.notifier.portal)
	id := armid.ID(compare.Key(page.ID))
	a := alert{
		Labels:      map[string]string{"alertname": "AzdriftFinding", "key": page.Key, "severity": string(page.Severity)},
		Annotations: map[string]string{"summary": text.summary, "description": text.description},
		StartsAt:    cmp.Or(page.Since, now), EndsAt: page.Until,
	}
	if len(page.Digest.Items) == 1 {
		a.Annotations["address"] = sanitize(page.Digest.Items[0].Finding.Address, maxLabelBytes)
	}
	for name, value := range map[string]string{"source": page.Source, "subscription": id.Subscription(), "resource_id": string(id)} {
		if value != "" {
			a.Labels[name] = sanitize(value, maxLabelBytes)
		}
	}
	for _, l := range text.links {
		a.Annotations[l.field], a.GeneratorURL = l.URL, cmp.Or(a.GeneratorURL, l.URL)
	}
	if page.Action != ActionTrigger { // Alertmanager has no acknowledgement.
		a = a.ended(now)
	}
	return a, err
}
