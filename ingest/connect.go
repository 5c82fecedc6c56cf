package ingest

import (
	"context"

	"assay/ingest/internal/connections"
	"assay/internal/outbound"
)

// ConnectResult is a connection check, with the cause if it failed.
type ConnectResult = connections.Result

// Connect makes one connection check and stores nothing. The error says why the URL may not be dialled.
func Connect(ctx context.Context, policy outbound.Policy, url string) (ConnectResult, error) {
	if refusal := policy.Refuses(url); refusal != "" {
		return ConnectResult{}, refusal
	}
	return connections.Check(ctx, policy.Transport(), url), nil
}
