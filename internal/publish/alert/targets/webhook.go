package targets

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"assay/internal/domain/notice"
)

// webhook follows Standard Webhooks.
type webhook struct {
	Endpoint
	secrets []string
}

type webhookBody struct {
	Type      string      `json:"type"`
	Timestamp time.Time   `json:"timestamp"`
	Data      webhookData `json:"data"`
}

type webhookData struct {
	Alert   string         `json:"alert"`
	Events  []notice.Event `json:"events"`
	Omitted int            `json:"omitted,omitempty"`
}

func (w webhook) Send(ctx context.Context, n notice.Notice) Outcome {
	body, now := encode(webhookBody{"assay.alert", n.CreatedAt, webhookData{n.Alert, n.Events, n.Omitted}}), w.clock.Now()
	signatures := make([]string, len(w.secrets))
	for i, secret := range w.secrets {
		signer, err := standardwebhooks.NewWebhook(secret)
		if err == nil {
			signatures[i], err = signer.Sign(n.ID, now, body)
		}
		if err != nil {
			return Outcome{Text: "the secret cannot sign"}
		}
	}
	header := http.Header{}
	header.Set(standardwebhooks.HeaderWebhookID, n.ID)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return w.post(ctx, body, header)
}
