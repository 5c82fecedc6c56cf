package accounts

import (
	"assay/internal/store/clickhouse"
	"context"
	"time"
)

// Key is what is kept of an API key.
type Key struct {
	ID, Name, Scope string
	Digest          string
	IssuedAt        time.Time
	RevokedAt       *time.Time
}

// RecordKey stores a key's issue or, with RevokedAt, its revocation.
func (s Store) RecordKey(ctx context.Context, key Key) error {
	at := key.IssuedAt
	if key.RevokedAt != nil {
		at = *key.RevokedAt
	}
	return clickhouse.Insert(ctx, s.db, "key_events", []Key{key}, []clickhouse.Column[Key]{
		clickhouse.Col("id", func(k *Key) string { return k.ID }),
		clickhouse.Col("revoked", func(k *Key) bool { return k.RevokedAt != nil }),
		clickhouse.Col("at", func(*Key) time.Time { return at }),
		clickhouse.Col("name", func(k *Key) string { return k.Name }),
		clickhouse.Col("scope", func(k *Key) string { return k.Scope }),
		clickhouse.Col("digest", func(k *Key) string { return k.Digest }),
	})
}

// Keys lists every key, oldest first.
func (s Store) Keys(ctx context.Context) ([]Key, error) {
	return clickhouse.SelectAll(ctx, s.db, clickhouse.Query{SQL: `
		SELECT id, any(name), CAST(any(scope), 'String'), any(digest), minIf(at, NOT revoked) AS issued, minOrNullIf(at, revoked)
		FROM key_events GROUP BY id ORDER BY issued, id`,
	}, func(k *Key) []any { return []any{&k.ID, &k.Name, &k.Scope, &k.Digest, &k.IssuedAt, &k.RevokedAt} })
}

// KeysVersion changes whenever Keys does.
func (s Store) KeysVersion(ctx context.Context) (version uint64, err error) {
	err = s.db.ScanOne(ctx, clickhouse.Query{SQL: `SELECT sum(sipHash64(id, revoked)) FROM key_events`}, &version)
	return version, err
}
