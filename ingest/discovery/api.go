package discovery

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"assay/ingest/source"
)

const (
	day = 24 * time.Hour

	keepReplies = 8 * day // longer than any round, so that a reply is still there when it is asked for again
)

var errUnreadable = errors.New("the reply cannot be read")

// api is one upstream under one quota.
type api struct {
	base   string
	client *source.Client
	types  []string
	redis  redis.UniversalClient
	alone  *sync.Mutex // for an upstream that allows one connection
}

func (a api) url(path string, query url.Values) string {
	if len(query) == 0 {
		return a.base + path
	}
	return a.base + path + "?" + query.Encode()
}

// get makes the request conditional if it has an ETag.
func (a api) get(ctx context.Context, path string, query url.Values, etag string) (*source.Reply, error) {
	if a.alone != nil {
		a.alone.Lock()
		defer a.alone.Unlock()
	}
	request := source.Request{URL: a.url(path, query), Types: a.types}
	if etag != "" {
		request.Header = http.Header{"If-None-Match": {etag}}
	}
	return a.client.Get(ctx, request)
}

// segment makes a name one part of a path, whatever it holds.
func segment(name string) string {
	if strings.Trim(name, ".") == "" {
		return "-"
	}
	return url.PathEscape(name)
}

func decodeJSON[T any](reply *source.Reply) (T, error) {
	var value T
	if err := json.Unmarshal(reply.Body, &value); err != nil {
		return *new(T), fmt.Errorf("%w: %w", errUnreadable, err)
	}
	return value, nil
}

func getJSON[T any](ctx context.Context, a api, path string, query url.Values) (T, error) {
	reply, err := a.get(ctx, path, query, "")
	if err != nil {
		return *new(T), err
	}
	return decodeJSON[T](reply)
}

// kept is the part of a reply that was needed, so that Redis holds little.
type kept[T any] struct {
	ETag  string
	Value T
}

func keptKey(address string) string { return "assay:reply:" + address }

func recall[T any](ctx context.Context, a api, address string) (last kept[T], found bool) {
	text, err := a.redis.Get(ctx, keptKey(address)).Bytes()
	if err != nil || json.Unmarshal(text, &last) != nil {
		return kept[T]{}, false
	}
	return last, true
}

func keep[T any](ctx context.Context, a api, address string, reply kept[T]) error {
	text, err := json.Marshal(reply)
	if err != nil {
		return err
	}
	return a.redis.Set(ctx, keptKey(address), text, keepReplies).Err()
}

// getCached asks only whether the reply has changed, if it was read before.
func getCached[T any](ctx context.Context, a api, path string, query url.Values) (T, error) {
	address := a.url(path, query)
	last, _ := recall[T](ctx, a, address)
	reply, err := a.get(ctx, path, query, last.ETag)
	if err != nil {
		return *new(T), err
	}
	if reply.Status != http.StatusNotModified || last.ETag == "" {
		last.ETag = reply.Header.Get("ETag")
		if last.Value, err = decodeJSON[T](reply); err != nil || last.ETag == "" {
			return last.Value, err
		}
	}
	return last.Value, keep(ctx, a, address, last)
}

// getOnce is for what never changes.
func getOnce[T any](ctx context.Context, a api, path string) (T, error) {
	if last, found := recall[T](ctx, a, a.base+path); found {
		return last.Value, nil
	}
	value, err := getJSON[T](ctx, a, path, nil)
	if err != nil {
		return value, err
	}
	return value, keep(ctx, a, a.base+path, kept[T]{Value: value})
}

func hasStatus(err error, statuses ...int) bool {
	reply, refused := errors.AsType[*source.StatusError](err)
	return refused && slices.Contains(statuses, reply.Status)
}

// unless drops an error that only says that there is nothing to read.
func unless(err error, statuses ...int) error {
	if hasStatus(err, statuses...) {
		return nil
	}
	return err
}

// rows decodes a list row by row. One that is unreadable keeps its place, as a zero value.
type rows[T any] []T

func (r *rows[T]) UnmarshalJSON(text []byte) error {
	var raw []json.RawMessage
	if err := json.Unmarshal(text, &raw); err != nil {
		return err
	}
	*r = make(rows[T], len(raw))
	for i, row := range raw {
		if json.Unmarshal(row, &(*r)[i]) != nil {
			(*r)[i] = *new(T)
		}
	}
	return nil
}
