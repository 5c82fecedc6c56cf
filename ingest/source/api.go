package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"assay/internal/config"
	"assay/internal/limits/hostlimit"
	"assay/internal/platform/outbound"
)

// cacheLifetime outlasts any collector's interval, so that a reply is still there when it is asked for again.
const cacheLifetime = 8 * 24 * time.Hour

// ErrUnreadable marks a reply that is not in the expected format.
var ErrUnreadable = errors.New("the reply cannot be read")

// API is one upstream under one quota.
type API struct {
	Base   string
	client *Client
	types  []string
	redis  redis.UniversalClient
	Serial *sync.Mutex // for an upstream that allows one connection
}

// API makes the client of the upstream at base. Replies must have one of the media types; JSON by default.
func (e Env) API(base string, client ClientConfig, types ...string) API {
	client.Allow = []string{base}
	if address, err := url.Parse(base); err == nil && e.Config.Discovery.UnpacedLoopback && outbound.IsLoopback(address.Hostname()) {
		client.Quota = hostlimit.Quota{}
	}
	return API{Base: base, client: e.Client(client), types: types, redis: e.Redis}
}

// Settings are a source's own, and where it has none those of the first source of its family.
func (e Env) Settings(name, family string) config.Source {
	own, shared := e.Config.Source(name), e.Config.Source(family)
	own.URL, own.TokenEnv = cmp.Or(own.URL, shared.URL), cmp.Or(own.TokenEnv, shared.TokenEnv)
	return own
}

// Missing is the Job.Missing of a source that has no default address.
func (a API) Missing(name string) string {
	if a.Base != "" {
		return ""
	}
	return "set sources." + name + ".url in the config file"
}

func (a API) url(path string, query url.Values) string {
	if len(query) == 0 {
		return a.Base + path
	}
	return a.Base + path + "?" + query.Encode()
}

// Get makes the request conditional if it has an ETag.
func (a API) Get(ctx context.Context, path string, query url.Values, etag string) (*Reply, error) {
	if a.Serial != nil {
		a.Serial.Lock()
		defer a.Serial.Unlock()
	}
	request := Request{URL: a.url(path, query), Types: a.types}
	if etag != "" {
		request.Header = http.Header{"If-None-Match": {etag}}
	}
	return a.client.Get(ctx, request)
}

// Send is Get with headers of its own. With a body it is a POST.
func (a API) Send(ctx context.Context, path string, query url.Values, header http.Header, body []byte) (*Reply, error) {
	return a.client.Get(ctx, Request{URL: a.url(path, query), Types: a.types, Header: header, Body: body})
}

// Hold keeps all workers from the upstream for as long as a reply has asked.
func (a API) Hold(ctx context.Context, wait time.Duration) error {
	return a.client.env.Gate().Hold(ctx, a.client.quotaName(), wait)
}

// Connect gives the address of a stream and a client to open it with, once the allowlist and the quota permit that.
func (a API) Connect(ctx context.Context, path string, query url.Values) (string, *http.Client, error) {
	address, err := url.Parse(a.url(path, query))
	if err != nil {
		return "", nil, err
	}
	if err := a.client.allows(address); err != nil {
		return "", nil, err
	}
	return address.String(), a.client.http, a.client.awaitQuota(ctx)
}

// PathSegment makes a name one part of a path, whatever it holds.
func PathSegment(name string) string {
	if strings.Trim(name, ".") == "" {
		return "-"
	}
	return url.PathEscape(name)
}

// DecodeJSON reads a reply's body.
func DecodeJSON[T any](reply *Reply) (T, error) {
	var value T
	if err := json.Unmarshal(reply.Body, &value); err != nil {
		return *new(T), fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	return value, nil
}

// GetJSON fetches and decodes a path.
func GetJSON[T any](ctx context.Context, a API, path string, query url.Values) (T, error) {
	reply, err := a.Get(ctx, path, query, "")
	if err != nil {
		return *new(T), err
	}
	return DecodeJSON[T](reply)
}

// cachedReply is the part of a reply that was needed, so that Redis holds little.
type cachedReply[T any] struct {
	ETag  string
	Value T
}

func cacheKey(address string) string { return "assay:reply:" + address }

func loadCached[T any](ctx context.Context, a API, address string) (last cachedReply[T], found bool) {
	text, err := a.redis.Get(ctx, cacheKey(address)).Bytes()
	if err != nil || json.Unmarshal(text, &last) != nil {
		return cachedReply[T]{}, false
	}
	return last, true
}

func saveCached[T any](ctx context.Context, a API, address string, reply cachedReply[T]) error {
	text, err := json.Marshal(reply)
	if err != nil {
		return err
	}
	return a.redis.Set(ctx, cacheKey(address), text, cacheLifetime).Err()
}

// ETag is what SaveETag last stored for a path, or "".
func (a API) ETag(ctx context.Context, path string) string {
	last, _ := loadCached[struct{}](ctx, a, a.Base+path)
	return last.ETag
}

// SaveETag remembers the version of a path that has been read and stored.
func (a API) SaveETag(ctx context.Context, path string, reply *Reply) error {
	return saveCached(ctx, a, a.Base+path, cachedReply[struct{}]{ETag: reply.Header.Get("ETag")})
}

// GetCached asks only whether the reply has changed, if it was read before.
func GetCached[T any](ctx context.Context, a API, path string, query url.Values) (T, error) {
	address := a.url(path, query)
	last, _ := loadCached[T](ctx, a, address)
	reply, err := a.Get(ctx, path, query, last.ETag)
	if err != nil {
		return *new(T), err
	}
	if reply.Status != http.StatusNotModified || last.ETag == "" {
		last.ETag = reply.Header.Get("ETag")
		last.Value, err = DecodeJSON[T](reply)
		if err != nil || last.ETag == "" {
			return last.Value, err
		}
	}
	return last.Value, saveCached(ctx, a, address, last)
}

// GetOnce is for what never changes.
func GetOnce[T any](ctx context.Context, a API, path string) (T, error) {
	if last, found := loadCached[T](ctx, a, a.Base+path); found {
		return last.Value, nil
	}
	value, err := GetJSON[T](ctx, a, path, nil)
	if err != nil {
		return value, err
	}
	return value, saveCached(ctx, a, a.Base+path, cachedReply[T]{Value: value})
}

// HasStatus tells whether err is a reply with one of the statuses.
func HasStatus(err error, statuses ...int) bool {
	reply, refused := errors.AsType[*StatusError](err)
	return refused && slices.Contains(statuses, reply.Status)
}

// IgnoreStatus drops an error that only says that there is nothing to read.
func IgnoreStatus(err error, statuses ...int) error {
	if HasStatus(err, statuses...) {
		return nil
	}
	return err
}

// Rows decodes a list row by row. One that is unreadable keeps its place, as a zero value.
type Rows[T any] []T

func (r *Rows[T]) UnmarshalJSON(text []byte) error {
	var raw []json.RawMessage
	if err := json.Unmarshal(text, &raw); err != nil {
		return err
	}
	*r = make(Rows[T], len(raw))
	for i, row := range raw {
		if json.Unmarshal(row, &(*r)[i]) != nil {
			(*r)[i] = *new(T)
		}
	}
	return nil
}

// PerMinute is a quota of so many requests a minute.
func PerMinute(requests int) hostlimit.Quota {
	return hostlimit.Quota{Requests: requests, Per: time.Minute}
}

// PerHour is a quota of so many requests an hour.
func PerHour(requests int) hostlimit.Quota {
	return hostlimit.Quota{Requests: requests, Per: time.Hour}
}

// WaitAfter429 is for the upstreams whose 429 asks for no wait at all.
func WaitAfter429(reply *Reply) (time.Duration, bool) {
	return 2 * time.Minute, reply.Status == http.StatusTooManyRequests
}

// UnlessNamed is the Job.Missing of a source that --live must not turn on by itself.
func (e Env) UnlessNamed(name, reason string) string {
	if _, named := e.Config.Sources[name]; named {
		return ""
	}
	return reason + ": to turn it on, name " + name + " under sources in the config file"
}

// ResetIn is a Throttled for a 429 whose header has the seconds until the limit ends.
func ResetIn(header string) func(*Reply) (time.Duration, bool) {
	return func(reply *Reply) (time.Duration, bool) {
		seconds, _ := strconv.ParseFloat(reply.Header.Get(header), 64)
		return Seconds(seconds), reply.Status == http.StatusTooManyRequests
	}
}

// Seconds is a wait that an upstream asks for, held to a day.
func Seconds(seconds float64) time.Duration {
	if math.IsNaN(seconds) {
		return 0
	}
	return time.Duration(min(max(seconds, 0), 24*60*60) * float64(time.Second))
}
