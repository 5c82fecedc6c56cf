package store

import (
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
func (s *Store) RecordKey(ctx context.Context, key Key) error {
	at := key.IssuedAt
	if key.RevokedAt != nil {
		at = *key.RevokedAt
	}
	return insert(ctx, s, "key_events", []Key{key}, []column[Key]{
		col("id", func(k *Key) string { return k.ID }),
		col("revoked", func(k *Key) bool { return k.RevokedAt != nil }),
		col("at", func(*Key) time.Time { return at }),
		col("name", func(k *Key) string { return k.Name }),
		col("scope", func(k *Key) string { return k.Scope }),
		col("digest", func(k *Key) string { return k.Digest }),
	})
}

// Keys lists every key, oldest first.
func (s *Store) Keys(ctx context.Context) ([]Key, error) {
	return selectAll(ctx, s, query{sql: `
		SELECT id, any(name), CAST(any(scope), 'String'), any(digest), minIf(at, NOT revoked) AS issued, minOrNullIf(at, revoked)
		FROM key_events GROUP BY id ORDER BY issued, id`,
	}, func(k *Key) []any { return []any{&k.ID, &k.Name, &k.Scope, &k.Digest, &k.IssuedAt, &k.RevokedAt} })
}

// KeysVersion changes whenever Keys does.
func (s *Store) KeysVersion(ctx context.Context) (version uint64, err error) {
	err = s.scanOne(ctx, query{sql: `SELECT sum(sipHash64(id, revoked)) FROM key_events`}, &version)
	return version, err
}
