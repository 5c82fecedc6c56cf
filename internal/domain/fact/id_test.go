package fact

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestParseIDNormalises(t *testing.T) {
	for text, want := range map[string]ID{
		" GitHub:Owner/Repo ":                    "github:owner/repo",
		"npm:@Scope/Name":                        "npm:@scope/name",
		"mcp:io.github.Owner/Server":             "mcp:io.github.Owner/Server",
		"x402:HTTPS://H.example:443#top":         "x402:https://h.example/",
		"x402:http://H.example:443?Q=%2f":        "x402:http://h.example:443/?Q=%2f",
		"x402:https://[2001:DB8::1]/A b":         "x402:https://[2001:db8::1]/A b",
		"x402:https://Me@H.example:{PORT}/{Var}": "x402:https://Me@h.example:{PORT}/{Var}",
	} {
		id, err := ParseID(text)
		require.NoError(t, err)
		require.Equal(t, want, id)
	}
}

func TestParseIDNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"gitlab:a/b":                       "unknown id prefix",
		"github:owner":                     "not of the form github:owner/repo",
		"x402:h.example/path":              "not of the form x402:https://host/path",
		"app:":                             "not of the form app:slug",
		"app:a\x00b":                       "control character",
		"app:" + strings.Repeat("a", 3000): "longer than 2048 bytes",
	} {
		_, err := ParseID(text)
		require.ErrorContains(t, err, want)
	}
}

func FuzzParseID(f *testing.F) {
	for _, seed := range []string{"GitHub:Owner/Repo", "x402:HTTPS://u@H.example:443?x#y", "x402:https://h/a #b", "x402:https://h:443:443", "mcp: a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if id, err := ParseID(text); err == nil {
			again, err := ParseID(string(id))
			require.NoError(t, err)
			require.Equal(t, id, again, "a normal form stays as it is")
		}
	})
}

func TestProvider(t *testing.T) {
	for id, want := range map[ID]string{
		"x402:https://api.shop.example.co.uk/a": "example.co.uk",
		"x402:http://127.0.0.1:8080/":           "127.0.0.1",
		"x402:http://[::1]:8080/":               "[::1]",
		"x402:https://1.api.example.com/":       "example.com",
		"mcp:io.github.Owner/server":            "io.github.owner",
		"npm:@scope/name":                       "scope",
		"pypi:name":                             "",
	} {
		require.Equal(t, want, id.Provider())
	}
}

func TestSlotsFollowTheCalendar(t *testing.T) {
	sunday := time.Date(2026, time.March, 1, 23, 59, 0, 0, time.UTC)
	for interval, want := range map[Interval]string{
		Hourly: "2026-03-01 22:00:00", Daily: "2026-02-28 00:00:00", Weekly: "2026-02-16 00:00:00", Monthly: "2026-02-01 00:00:00",
	} {
		require.Equal(t, want, interval.AddSlots(sunday, -1).Format(time.DateTime))
	}
}
