package source

import (
	"cmp"
	"context"
	"time"

	"assay/internal/domain/page"
	"assay/internal/limits/hostlimit"
	"assay/internal/platform/outbound"
)

// FetchPage gets a page that the operator named. Its allowlist is that one URL.
func (e Env) FetchPage(ctx context.Context, url string) (body []byte, contentType string, err error) {
	host := outbound.Host(url)
	if out, err := e.Gate().OptedOut(ctx, host); err != nil || out {
		return nil, "", cmp.Or[error](err, outbound.OptedOut)
	}
	client := e.Client(ClientConfig{
		Name: "pages/" + host, Allow: []string{url}, Quota: hostlimit.Quota{Requests: 60, Per: time.Minute}, Timeout: 30 * time.Second, MaxBytes: page.MaxBytes,
	})
	reply, err := client.Get(ctx, Request{URL: url, Types: []string{"text/", "json", "xml", "yaml", "openapi"}})
	if err != nil {
		return nil, "", err
	}
	return reply.Body, reply.Header.Get("Content-Type"), nil
}
