package config

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/platform/outbound"
)

const (
	maxAlerts, maxAlertEntities = 100, 5000
	longestGroupWait            = 24 * time.Hour
)

var alertName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`)

// Watching is the part of the file that SIGHUP reads again.
type Watching struct {
	Monitors  []OwnMonitor `yaml:"monitors"`
	Alerts    []Alert      `yaml:"alerts"`
	Heartbeat *Heartbeat   `yaml:"heartbeat"`
}

// Alert says what is told, and to whom. With neither Entities nor Filter it is about every monitor.
type Alert struct {
	Name     string    `yaml:"name"`
	Entities []fact.ID `yaml:"entities"`
	// Filter is an EntityFilter. The API's schema gives its shape, and checks it and the two lists below.
	Filter       map[string]any     `yaml:"filter"`
	Events       []fact.ChangeType  `yaml:"events"`
	TermsChanges []fact.TermsChange `yaml:"terms_changes"` // narrows TERMS_CHANGED

	GroupWait     Duration `yaml:"group_wait"`
	GroupInterval Duration `yaml:"group_interval"`

	Webhook      *Webhook      `yaml:"webhook"`
	Slack        *Address      `yaml:"slack"`
	Alertmanager *Alertmanager `yaml:"alertmanager"`
	Shoutrrr     *Address      `yaml:"shoutrrr"`
}

// Webhook is a target that follows Standard Webhooks.
type Webhook struct {
	Address   `yaml:",inline"`
	SecretEnv string `yaml:"secret_env"`
}

// Secrets has several while one is being replaced.
func (w Webhook) Secrets() []string { return strings.Fields(fromEnv(w.SecretEnv)) }

// Alertmanager is a Prometheus Alertmanager, by its base URL.
type Alertmanager struct {
	Address    `yaml:",inline"`
	HeadersEnv HeadersEnv `yaml:"headers_env"`
}

// Heartbeat is a URL that is requested for as long as alerts work, so that another service can tell when they stop.
type Heartbeat struct {
	Address `yaml:",inline"`
	Every   Duration `yaml:"every"`
}

// Interval is the time from one request to the next.
func (h Heartbeat) Interval() time.Duration { return cmp.Or(h.Every, defaultEvery).Value() }

// WithDefaults fills in what the file left out.
func (a Alert) WithDefaults() Alert {
	a.GroupWait, a.GroupInterval = cmp.Or(a.GroupWait, "30s"), cmp.Or(a.GroupInterval, "5m")
	if a.Events == nil {
		a.Events = []fact.ChangeType{fact.ChangeIncidentOpened, fact.ChangeIncidentResolved, fact.ChangeTools, fact.ChangeTerms}
	}
	return a
}

// Alerted is the set of entities that an alert names.
func (w Watching) Alerted() map[fact.ID]bool {
	named := map[fact.ID]bool{}
	for _, a := range w.Alerts {
		for _, id := range a.Entities {
			named[id] = true
		}
	}
	return named
}

func (c *Config) checkAlerts(k *checker) {
	policy := c.Monitor.OwnPolicy()
	if h := c.Heartbeat; h != nil {
		h.check(k, "heartbeat", policy)
		k.durationWithin("heartbeat.every", h.Every, shortestEvery, longestEvery, "1s to 1h")
	}
	if len(c.Alerts) > maxAlerts {
		k.fail("alerts", "there are %d, and the limit is %d", len(c.Alerts), maxAlerts)
		return
	}
	for i, a := range c.Alerts {
		key := fmt.Sprintf("alerts[%d]", i)
		if !alertName.MatchString(a.Name) {
			k.fail(key+".name", "give a name of at most 64 letters, digits, dots, dashes and underscores")
		} else if slices.ContainsFunc(c.Alerts[:i], func(other Alert) bool { return other.Name == a.Name }) {
			k.fail(key+".name", "another alert is already named %s", a.Name)
		}
		a.checkSelection(k, key)
		k.durationWithin(key+".group_wait", a.GroupWait, 0, longestGroupWait, "0s to 24h")
		k.durationWithin(key+".group_interval", a.GroupInterval, 0, longestGroupWait, "0s to 24h")
		a.checkTargets(k, key, policy)
	}
}

// checkSelection also puts the ids in their normal form.
func (a Alert) checkSelection(k *checker, key string) {
	switch {
	case a.Entities != nil && a.Filter != nil:
		k.fail(key+".filter", "give either entities or filter")
	case a.Entities != nil && len(a.Entities) == 0, len(a.Entities) > maxAlertEntities:
		k.fail(key+".entities", "list 1 to %d ids, or leave it out for every monitor", maxAlertEntities)
	}
	for i, text := range a.Entities {
		id, err := fact.ParseID(string(text))
		if err != nil {
			k.fail(fmt.Sprintf("%s.entities[%d]", key, i), "%v", err)
		}
		a.Entities[i] = id
	}
	switch events := a.WithDefaults().Events; {
	case len(events) == 0:
		k.fail(key+".events", "list at least one, or leave it out")
	case slices.Contains(events, fact.ChangeIncidentResolved) && !slices.Contains(events, fact.ChangeIncidentOpened):
		k.fail(key+".events", "a resolution is sent only if its opening was: add %s", fact.ChangeIncidentOpened)
	case len(a.TermsChanges) > 0 && !slices.Contains(events, fact.ChangeTerms):
		k.fail(key+".terms_changes", "it narrows %s, which events does not list", fact.ChangeTerms)
	}
}

func (a Alert) checkTargets(k *checker, key string, policy outbound.Policy) {
	if a.Webhook == nil && a.Slack == nil && a.Alertmanager == nil && a.Shoutrrr == nil {
		k.fail(key, "give it a target: webhook, slack, alertmanager or shoutrrr")
	}
	if w := a.Webhook; w != nil {
		w.check(k, key+".webhook", policy)
		if k.variable(key+".webhook.secret_env", w.SecretEnv) && k.withSecrets && slices.ContainsFunc(w.Secrets(), isNoWebhookSecret) {
			k.fail(key+".webhook.secret_env", `%s must hold whsec_ and 24 to 64 bytes in base64, as from: echo "whsec_$(openssl rand -base64 32)"`, w.SecretEnv)
		}
	}
	if a.Slack != nil {
		a.Slack.check(k, key+".slack", policy)
	}
	if m := a.Alertmanager; m != nil {
		m.check(k, key+".alertmanager", policy)
		m.HeadersEnv.check(k, key+".alertmanager.headers_env")
	}
	if a.Shoutrrr != nil {
		a.Shoutrrr.given(k, key+".shoutrrr") // the library reads the URL itself
	}
}

func isNoWebhookSecret(text string) bool {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(text, "whsec_"))
	return err != nil || len(key) < 24 || len(key) > 64
}

// CheckSecrets looks at the variables that the monitors and alerts name. Load does not, since most commands need none of them.
func (c *Config) CheckSecrets() error {
	k := c.checker()
	k.withSecrets = true
	c.checkMonitors(k)
	c.checkAlerts(k)
	return errors.Join(k.problems...)
}

// CheckAlertSecrets is CheckSecrets for one alert.
func (c *Config) CheckAlertSecrets(index int) error {
	k := c.checker()
	k.withSecrets = true
	c.Alerts[index].checkTargets(k, fmt.Sprintf("alerts[%d]", index), c.Monitor.OwnPolicy())
	return errors.Join(k.problems...)
}
