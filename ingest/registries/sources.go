package registries

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"assay/ingest/source"
	"assay/internal/domain/fact"
	"assay/internal/domain/payment"
	"assay/internal/limits/hostlimit"
)

const (
	mcpRegistryBase = "https://registry.modelcontextprotocol.io"
	pagesPerRun     = 500
	maxListRows     = 5_000_000
	// overlap covers the registry's cache and the difference between its clock and ours.
	overlap = 10 * time.Minute
)

type x402List struct {
	source fact.Source
	base   string
	limit  int
}

var x402Lists = []x402List{
	{fact.SourceX402Coinbase, "https://api.cdp.coinbase.com/platform/v2/x402", 1000},
	{fact.SourceX402Thirdweb, "https://api.thirdweb.com/v1/payments/x402", 100},
	{fact.SourceX402PayAI, "https://facilitator.payai.network", 1000},
	{fact.SourceX402Ultravioleta, "https://facilitator.ultravioletadao.xyz", 100},
}

// Jobs lists the MCP Registry and the x402 lists.
func Jobs(env source.Env) []source.Job {
	registry := newUpstream(env, fact.SourceMCPRegistry, mcpRegistryBase, 300)
	sources := []source.Job{{Name: string(fact.SourceMCPRegistry), Every: time.Hour, Read: registry.readServers}}
	for _, list := range x402Lists {
		u := newUpstream(env, list.source, list.base, 120)
		sources = append(sources, source.Job{Name: string(list.source), Every: 24 * time.Hour,
			Read: func(ctx context.Context, run *source.Run) error { return u.readList(ctx, run, list) }})
	}
	return sources
}

type upstream struct {
	source.Env
	base   string
	client *source.Client
}

func newUpstream(env source.Env, name fact.Source, defaultBase string, perMinute int) upstream {
	base := env.Config.Source(string(name)).Base(defaultBase)
	limits := source.ClientConfig{Name: string(name), Allow: []string{base}, Quota: hostlimit.Quota{Requests: perMinute, Per: time.Minute}, MaxBytes: 64 << 20}
	if name == fact.SourceX402PayAI {
		limits.Throttled = throttledByUnavailable
	}
	return upstream{Env: env, base: base, client: env.Client(limits)}
}

// throttledByUnavailable is for a list whose rate limit is a 503.
func throttledByUnavailable(reply *source.Reply) (time.Duration, bool) {
	return 10 * time.Second, reply.Status == http.StatusServiceUnavailable
}

type page struct {
	Servers, Items []json.RawMessage
	Metadata       struct{ NextCursor string }
	Pagination     struct{ Offset, Total *int }
}

func (u upstream) fetch(ctx context.Context, path string, query url.Values) (page, error) {
	var p page
	reply, err := u.client.Get(ctx, source.Request{URL: u.base + path + "?" + query.Encode()})
	if err != nil {
		return p, err
	}
	if err := payment.Decode(reply.Body, &p); err != nil {
		return p, errors.New("the reply is not a JSON object")
	}
	return p, nil
}

func (u upstream) readServers(ctx context.Context, run *source.Run) error {
	query := url.Values{"limit": {"100"}, "include_deleted": {"true"}}
	whole, err := keptWhole(ctx, u.Store)
	if err != nil {
		return err
	}
	// The first pass of each week reads everything, which finds records that changed under the same update time.
	if whole && !run.Watermark.Before(fact.Weekly.SlotStart(run.PassStart)) {
		query.Set("updated_since", run.Watermark.Add(-overlap).Format(time.RFC3339))
	}
	followed := map[string]bool{}
	for range pagesPerRun {
		followed[run.Cursor] = true
		if run.Cursor != "" {
			query.Set("cursor", run.Cursor)
		}
		p, err := u.fetch(ctx, "/v0.1/servers", query)
		if refusal, ok := errors.AsType[*source.StatusError](err); ok && run.Cursor != "" && (refusal.Status == http.StatusBadRequest || refusal.Status == http.StatusUnprocessableEntity) {
			return fmt.Errorf("%w: the cursor was refused: %w", source.ErrIncomplete, err)
		}
		if err != nil {
			return err
		}
		if p.Servers == nil {
			return errors.New(`the reply has no list "servers"`)
		}
		now := fact.Moment(u.Clock.Now())
		tally, err := StoreServers(ctx, u.Store, p.Servers, now, now)
		if err != nil {
			return err
		}
		run.Count(tally.Read, len(tally.Stored), tally.SetAside)
		switch next := p.Metadata.NextCursor; {
		case next == "":
			return nil
		case followed[next]:
			return fmt.Errorf("%w: the cursors go in a circle", source.ErrIncomplete)
		}
		if err := run.Save(ctx, p.Metadata.NextCursor); err != nil {
			return err
		}
	}
	return source.ErrMore
}

// readList trusts the offset that the reply states over the one asked for, since lists snap it to a page of their own.
func (u upstream) readList(ctx context.Context, run *source.Run, list x402List) error {
	offset, _ := strconv.Atoi(run.Cursor)
	for range pagesPerRun {
		p, err := u.fetch(ctx, "/discovery/resources", url.Values{"limit": {strconv.Itoa(list.limit)}, "offset": {strconv.Itoa(offset)}})
		if err != nil {
			return err
		}
		if p.Items == nil {
			return errors.New(`the reply has no list "items"`)
		}
		now := fact.Moment(u.Clock.Now())
		tally, err := StoreResources(ctx, u.Store, list.source, p.Items, now, now)
		if err != nil {
			return err
		}
		run.Count(tally.Read, len(tally.Stored), tally.SetAside)
		next, done, err := p.advance(offset)
		if err != nil {
			return fmt.Errorf("%w: %w", source.ErrIncomplete, err)
		}
		if done {
			return u.Store.Facts.MarkUnseen(ctx, list.source, run.PassStart, now)
		}
		offset = next
		if err := run.Save(ctx, strconv.Itoa(offset)); err != nil {
			return err
		}
	}
	return source.ErrMore
}

func (p page) advance(asked int) (next int, done bool, err error) {
	start, total := asked, p.Pagination.Total
	if p.Pagination.Offset != nil {
		start = *p.Pagination.Offset
	}
	next = start + len(p.Items)
	switch {
	case start > asked:
		return 0, false, fmt.Errorf("the list skipped from row %d to row %d", asked, start)
	case next == 0:
		return 0, false, errors.New("the list is empty")
	case total != nil && next >= *total, total == nil && len(p.Items) == 0:
		return next, true, nil
	case next <= asked && total != nil:
		return 0, false, fmt.Errorf("the list ended after %d of its %d rows", asked, *total)
	case next <= asked, next > maxListRows:
		return 0, false, fmt.Errorf("the list gives nothing new after row %d", asked)
	}
	return next, false, nil
}
