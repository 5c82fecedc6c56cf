package main

import (
	"context"
	"time"

	"assay/internal/limits/access"
	"assay/internal/store/accounts"
	"assay/internal/store/clickhouse"
)

// keyCount is enough for some 30,000 requests a second at the default limit of 600 a minute for each key.
const keyCount = 4000

// pendingKeys collects issued keys, so that they can be stored with one insert.
type pendingKeys []accounts.Key

func (p *pendingKeys) RecordKey(_ context.Context, key accounts.Key) error {
	*p = append(*p, key)
	return nil
}

// issueKeys stores new keys that may read, and returns their texts.
func (s *testbed) issueKeys(ctx context.Context) ([]string, error) {
	var pending pendingKeys
	texts := make([]string, keyCount)
	for i := range texts {
		var err error
		if _, texts[i], err = access.IssueKey(ctx, &pending, time.Now(), "benchmark", access.Read); err != nil {
			return nil, err
		}
	}
	return texts, clickhouse.Insert(ctx, s.store.DB, "key_events", pending, []clickhouse.Column[accounts.Key]{
		clickhouse.Col("id", func(k *accounts.Key) string { return k.ID }),
		clickhouse.Col("at", func(k *accounts.Key) time.Time { return k.IssuedAt }),
		clickhouse.Col("name", func(k *accounts.Key) string { return k.Name }),
		clickhouse.Col("scope", func(k *accounts.Key) string { return k.Scope }),
		clickhouse.Col("digest", func(k *accounts.Key) string { return k.Digest }),
	})
}
