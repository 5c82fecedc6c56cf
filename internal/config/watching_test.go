package config

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/platform/outbound"
)

func TestAMistakeInMonitorsOrAlertsIsNamedByItsLine(t *testing.T) {
	const monitor, alert = "monitors:\n- id: mcp:a/b\n  url: https://a.example/\n", "alerts:\n- name: ops\n  slack: {url_env: SLACK}\n"
	for text, want := range map[string]string{
		"monitors:\n- id: billing":                                    "2: monitors[0].id: give an id whose prefix chooses the check",
		"monitors:\n- id: npm:a":                                      "2: monitors[0].id: give an id whose prefix chooses the check",
		"monitors:\n- id: mcp:a/b":                                    "2: monitors[0]: give either url, or url_env",
		"monitors:\n- id: service:a\n  url: http://10.0.0.1/":         "3: monitors[0].url: the address is not public: list its network in monitor.allow_networks",
		"monitors:\n- id: service:a\n  url: https://u:pw@a.example/":  "3: monitors[0].url: the URL is malformed, or holds credentials",
		monitor + "- id: MCP:a/b\n  url: https://b.example/":          "4: monitors[1].id: mcp:a/b is already the monitor on line 2",
		monitor + "  every: 500ms":                                    "4: monitors[0].every: 500ms is out of range: use 1s to 1h",
		monitor + "  healthy: [200]":                                  "4: monitors[0].healthy: list HTTP statuses",
		monitor + "  headers_env:\n    Authorization: Bearer hunter2": "5: monitors[0].headers_env.Authorization: give the name of an environment variable",
		"monitor:\n  allow_networks:\n  - 10.0.0.0/8\n  - lan":        `4: monitor.allow_networks[1]: "lan" is neither`,
		"alerts:\n- name: ops":                                        "2: alerts[0]: give it a target",
		alert + "- name: ops\n  slack: {url_env: SLACK}":              "4: alerts[1].name: another alert is already named ops",
		alert + "  entities: [a]":                                     "4: alerts[0].entities[0]: unknown id prefix",
		alert + "  entities: [mcp:a/b]\n  filter: {}":                 "5: alerts[0].filter: give either entities or filter",
		alert + "  events: [INCIDENT_RESOLVED]":                       "4: alerts[0].events: a resolution is sent only if its opening was",
		alert + "  webhook: {url: 'https://a.example/'}":              "4: alerts[0].webhook.secret_env: give the name",
		"heartbeat: {every: 1m}":                                      "1: heartbeat: give either url",

		"monitors:\n" + strings.Repeat("- id: a\n", MaxMonitors+1): "1: monitors: there are 5001, and the limit is 5000",
	} {
		_, err := loadText(t, text)
		require.ErrorContains(t, err, "assay.yaml:"+want)
		require.NotRegexp(t, "hunter2|pw@|\n", err.Error())
	}
}

func TestSecretsAreCheckedApartAndNeverQuoted(t *testing.T) {
	c, err := loadText(t, `monitors:
- {id: "mcp:a/b", url_env: OWN_URL, headers_env: {X-Key: OWN_KEY}}
alerts:
- name: ops
  webhook: {url: "https://a.example/", secret_env: HOOK}`)
	require.NoError(t, err, "a command that checks nothing needs no secret")
	require.ErrorContains(t, c.CheckSecrets(), "assay.yaml:2: monitors[0].url_env: the variable OWN_URL is not set")

	t.Setenv("OWN_URL", "ftp://a.example/hunter2")
	t.Setenv("OWN_KEY", "hunter2\nX: y")
	t.Setenv("HOOK", "hunter2")
	err = c.CheckSecrets()
	require.Len(t, strings.Split(err.Error(), "\n"), 3)
	require.NotContains(t, err.Error(), "hunter2")

	t.Setenv("OWN_URL", "https://a.example/hunter2?key=hunter2")
	t.Setenv("OWN_KEY", "hunter2\n")
	t.Setenv("HOOK", "whsec_"+strings.Repeat("AAAA", 8))
	require.NoError(t, c.CheckSecrets())
	require.Equal(t, "https://a.example", c.Monitors[0].ShownURL())
	require.Equal(t, "hunter2", c.Monitors[0].HeadersEnv.Value().Get("X-Key"))
}

// Nothing is dialled: these are the rules that the transports apply to each address.
func TestAllowedNetworksOpenOnlyToWhatTheOperatorNames(t *testing.T) {
	c, err := loadText(t, "monitor: {allow_networks: [10.1.0.0/16, 169.254.0.0/16, 'fd00::/8']}")
	require.NoError(t, err)
	own, listed := c.Monitor.OwnPolicy(), c.Monitor.Policy()
	for address, open := range map[string]bool{"10.1.2.3": true, "::ffff:10.1.2.3": true, "fd00::1": true, "10.2.0.1": false, "127.0.0.1": false, "169.254.1.1": false} {
		require.Equal(t, open, own.CheckAddr(netip.MustParseAddr(address)) == nil, address)
		require.ErrorIs(t, listed.CheckAddr(netip.MustParseAddr(address)), outbound.NotPublic, address)
	}
	for _, url := range []string{"http://10.1.2.3/", "http://billing.internal/", "http://billing:8080/"} {
		require.Empty(t, own.Refuses(url), url)
		require.Equal(t, outbound.NotPublic, listed.Refuses(url), url)
	}
}

func TestAPrivateMonitorNeedsAWordOnWhoMayRead(t *testing.T) {
	for text, private := range map[string]bool{
		"monitors: [{id: 'service:a', url: 'https://a.example/'}, {id: 'x402:https://a.example/?q=1'}]":       false,
		"monitors: [{id: 'service:a', url: 'https://a.example/?key=1'}]":                                      true,
		"monitors: [{id: 'service:a', url: 'https://a.example/', headers_env: {X-Key: KEY}}]":                 true,
		"monitors: [{id: 'service:a', url: 'http://localhost/'}]\nmonitor: {allow_loopback: true}":            true,
		"monitors: [{id: 'service:a', url: 'https://a.example/'}]\nmonitor: {allow_networks: ['10.0.0.0/8']}": true,
	} {
		for access, refused := range map[string]bool{"": private, "{require_key: }": private, "{require_key: false}": false, "{require_key: true}": false} {
			c, err := loadText(t, text+"\naccess: "+access)
			require.NoError(t, err)
			require.Equal(t, refused, c.CheckExposure(c) != nil, "%s with %s", text, access)
		}
	}
}
