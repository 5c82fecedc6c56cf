package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"
	"unicode/utf8"

	"assay/internal/domain/fact"
	"assay/internal/store/accounts"
)

const (
	keyPrefix     = "assay_"
	keyIDLength   = 10
	maxNameLength = 100
	reloadEvery   = time.Second
	reloadTimeout = 3 * time.Second
)

// KeyReader reads the stored keys.
type KeyReader interface {
	Keys(ctx context.Context) ([]accounts.Key, error)
	// KeysVersion changes whenever a key is issued or revoked.
	KeysVersion(ctx context.Context) (uint64, error)
}

// KeyWriter stores the issue or the revocation of a key.
type KeyWriter interface {
	RecordKey(ctx context.Context, key accounts.Key) error
}

// KeyStore does both.
type KeyStore interface {
	KeyReader
	KeyWriter
}

// ParseScope reads the name of a key's scope, in any letter case.
func ParseScope(text string) (Scope, error) {
	if scope := Scope(strings.ToLower(strings.TrimSpace(text))); slices.Index(scopes, scope) > 0 {
		return scope, nil
	}
	return Anyone, fact.Refuse("%.40q is no scope: use read, ingest or admin", text)
}

// IssueKey makes a key. Only its digest is stored, so its text cannot be shown again.
func IssueKey(ctx context.Context, st KeyWriter, now time.Time, name string, scope Scope) (id, text string, err error) {
	name = strings.TrimSpace(name)
	if name == "" || utf8.RuneCountInString(name) > maxNameLength || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return "", "", fact.Refuse("a key's name must be one line of 1 to %d characters", maxNameLength)
	}
	id = strings.ToLower(rand.Text()[:keyIDLength])
	text = keyPrefix + id + "_" + strings.ToLower(rand.Text())
	return id, text, st.RecordKey(ctx, accounts.Key{ID: id, Name: name, Scope: string(scope), Digest: digest(text), IssuedAt: now})
}

// RevokeKey ends the key with that id or text. To revoke it again changes nothing.
func RevokeKey(ctx context.Context, st KeyStore, now time.Time, idOrText string) (accounts.Key, error) {
	keys, err := st.Keys(ctx)
	if err != nil {
		return accounts.Key{}, err
	}
	for _, key := range keys {
		if !strings.EqualFold(key.ID, idOrText) && key.Digest != digest(idOrText) {
			continue
		}
		if key.RevokedAt != nil {
			return key, nil
		}
		key.RevokedAt = &now
		return key, st.RecordKey(ctx, key)
	}
	return accounts.Key{}, fact.Refusal("there is no such key: `assay keys list` shows their ids")
}

// A key has 130 random bits, so a fast hash is as safe as a slow one.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// keyring holds the keys in force, so that they work while ClickHouse is unavailable.
type keyring struct {
	store    KeyReader
	byDigest atomic.Pointer[map[string]accounts.Key]

	reloading sync.Mutex
	version   uint64
	began     time.Time // of the last reload
	outcome   error
}

func (k *keyring) find(text string) (accounts.Key, bool) { return k.withDigest(digest(text)) }

func (k *keyring) withDigest(digest string) (accounts.Key, bool) {
	keys := k.byDigest.Load()
	if keys == nil {
		return accounts.Key{}, false
	}
	key, found := (*keys)[digest]
	return key, found
}

// reload reads every key stored before the call. Concurrent callers share one read.
func (k *keyring) reload(ctx context.Context) error {
	called := time.Now()
	k.reloading.Lock()
	defer k.reloading.Unlock()
	if k.began.Before(called) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reloadTimeout)
		defer cancel()
		k.began = time.Now()
		k.outcome = k.load(ctx)
	}
	return k.outcome
}

func (k *keyring) load(ctx context.Context) error {
	version, err := k.store.KeysVersion(ctx)
	if err != nil || version == k.version {
		return err
	}
	keys, err := k.store.Keys(ctx)
	if err != nil {
		return fmt.Errorf("reading the keys: %w", err)
	}
	inForce := map[string]accounts.Key{}
	for _, key := range keys {
		if key.RevokedAt == nil {
			inForce[key.Digest] = key
		}
	}
	k.version = version
	k.byDigest.Store(&inForce)
	return nil
}
