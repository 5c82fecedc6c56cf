package hostlimit

import (
	"context"
	"time"
)

// RetryAt lets a caller recognise a Busy without importing this package.
func (b *Busy) RetryAt() time.Time { return b.Until }

// AdmitRecheck takes one of a host's turns to read its opt-out file, at most once in the given span.
// Unlike Admit it allows a host that has opted out.
func (g *Gate) AdmitRecheck(ctx context.Context, host string, every time.Duration) error {
	if err := g.Take(ctx, "opt-out/"+host, Quota{Requests: 1, Per: every}); err != nil {
		return err
	}
	return g.Take(ctx, host, Quota{Requests: HostChecks, Per: HostSpan})
}
