package targets

import (
	"context"
	"net/url"
	"strings"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/domain/notice"
)

const alertsPath = "/api/v2/alerts"

// alertmanager posts an alert for each event. Alertmanager resolves one that is not repeated, which is how all but incidents end.
type alertmanager struct{ Endpoint }

type postableAlert struct {
	Labels       alertLabels      `json:"labels"`
	Annotations  alertAnnotations `json:"annotations"`
	StartsAt     time.Time        `json:"startsAt"`
	EndsAt       time.Time        `json:"endsAt,omitzero"`
	GeneratorURL string           `json:"generatorURL,omitempty"`
}

// alertLabels make an alert the one that it is, so an incident's opening and resolution have the same.
type alertLabels struct {
	AlertName string  `json:"alertname"`
	Alert     string  `json:"alert"`
	Severity  string  `json:"severity"`
	Entity    fact.ID `json:"entity,omitempty"`
	Provider  string  `json:"provider,omitempty"`
	At        string  `json:"at,omitempty"` // tells apart events of one type, other than incidents
}

type alertAnnotations struct {
	Summary string `json:"summary"`
}

// alertsURL takes Alertmanager's base URL, or the whole one.
func alertsURL(base string) string {
	u, err := url.Parse(base)
	if err != nil {
		return base
	}
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), alertsPath) + alertsPath
	return u.String()
}

func (m alertmanager) Send(ctx context.Context, n notice.Notice) Outcome {
	alerts := make([]postableAlert, len(n.Events))
	for i, e := range n.Events {
		// Its templates put the summary into the markup of whatever it notifies.
		a := postableAlert{Annotations: alertAnnotations{e.Line(inert)}, StartsAt: e.At, GeneratorURL: e.Link}
		a.Labels = alertLabels{AlertName: "AssayIncident", Alert: n.Alert, Severity: "critical", Entity: e.Entity, Provider: e.Provider}
		switch e.Type {
		case fact.ChangeIncidentOpened:
		case fact.ChangeIncidentResolved:
			a.StartsAt, a.EndsAt = e.Since, e.At
		default:
			a.Labels.AlertName, a.Labels.Severity, a.Labels.At = alertName(e.Type), "warning", e.At.UTC().Format(time.RFC3339Nano)
		}
		alerts[i] = a
	}
	return m.post(ctx, encode(alerts), nil)
}

// alertName makes AssayToolsChanged of TOOLS_CHANGED.
func alertName(t fact.ChangeType) string {
	name := "Assay"
	for word := range strings.SplitSeq(string(t), "_") {
		name += word[:1] + strings.ToLower(word[1:])
	}
	return name
}
