package targets

import (
	"cmp"
	"context"
	"strings"

	"assay/internal/domain/fact"
	"assay/internal/domain/notice"
)

// slack posts to an incoming webhook.
type slack struct{ Endpoint }

type slackMessage struct {
	Text        string `json:"text"`
	Parse       string `json:"parse"` // "none" keeps Slack from making links of what looks like one
	UnfurlLinks bool   `json:"unfurl_links"`
	UnfurlMedia bool   `json:"unfurl_media"`
}

var (
	slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "'")
	slackIcons   = map[fact.ChangeType]string{
		fact.ChangeIncidentOpened: ":red_circle:", fact.ChangeFailing: ":red_circle:", notice.Sample: ":wave:",
		fact.ChangeIncidentResolved: ":large_green_circle:", fact.ChangePassing: ":large_green_circle:", fact.ChangeReconnected: ":large_green_circle:",
	}
)

// slackCode makes outside text a span of code, in which nothing is formatted, and which holds no link or mention.
func slackCode(text string) string { return "`" + slackEscaper.Replace(text) + "`" }

func (s slack) Send(ctx context.Context, n notice.Notice) Outcome {
	lines := []string{"*" + heading(n) + "*"}
	for _, e := range n.Events {
		when := shownTime(e.At)
		if e.Link != "" {
			when = "<" + slackEscaper.Replace(e.Link) + "|" + when + ">"
		}
		lines = append(lines, cmp.Or(slackIcons[e.Type], ":warning:")+" "+e.Line(slackCode)+" · "+when)
	}
	return s.post(ctx, encode(slackMessage{Text: strings.Join(lines, "\n"), Parse: "none"}), nil)
}
