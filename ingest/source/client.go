package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"assay/internal/limits/hostlimit"
	"assay/internal/platform/outbound"
)

const (
	defaultTimeout  = time.Minute
	defaultMaxBytes = 16 << 20
	maxRedirects    = 5
	maxTries        = 3
	firstBackOff    = 2 * time.Second
	// longestWait is how long a request waits for its quota. Past it the run ends, and is due when the quota is back.
	longestWait = time.Minute
)

// ClientConfig is what a Client may fetch, and how fast.
type ClientConfig struct {
	Name      string   // clients with one name share the quota and the back-off, on all workers
	Allow     []string // base URLs; a URL must be one of them or lie below it
	Quota     hostlimit.Quota
	Header    http.Header   // sent with every request, but not after a redirect to another host
	Timeout   time.Duration // of one try; a minute by default
	MaxBytes  int64         // of a body, unpacked; 16 MiB by default
	UserAgent string        // for an upstream that prescribes its form
	// Throttled recognises a rate limit that is not a 429, and says how long it lasts.
	Throttled func(*Reply) (wait time.Duration, limited bool)
}

// Request is a GET, or with a body a POST that only reads, and so may be repeated.
type Request struct {
	URL    string
	Body   []byte
	Header http.Header
	Types  []string // a 200's media type must contain one of these; "json" by default
}

// Reply is a whole response.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
	URL    string // after redirects
}

// StatusError is a reply that is neither a 2xx nor a 304.
type StatusError struct{ *Reply }

func (e *StatusError) Error() string {
	return fmt.Sprintf("%s answered %d %s", outbound.Host(e.URL), e.Status, http.StatusText(e.Status))
}

// permanentError marks an error that a retry would not fix.
type permanentError struct{ error }

// Client fetches from one upstream.
type Client struct {
	env    Env
	config ClientConfig
	http   *http.Client
}

// Client makes the guarded client of an upstream.
func (e Env) Client(config ClientConfig) *Client {
	config.MaxBytes = cmp.Or(config.MaxBytes, defaultMaxBytes)
	c := &Client{env: e, config: config}
	policy := e.Config.Monitor.Policy()
	policy.UserAgent = cmp.Or(config.UserAgent, policy.UserAgent)
	c.http = &http.Client{
		Transport: policy.Transport(), Timeout: cmp.Or(config.Timeout, defaultTimeout), CheckRedirect: c.checkRedirect,
	}
	return c
}

// Get fetches within the quota, and tries again after a 429, a 5xx or a broken connection.
// A rate limit that outlasts the retries gives a *hostlimit.Busy, and any other bad status a *StatusError.
func (c *Client) Get(ctx context.Context, request Request) (*Reply, error) {
	target, err := url.Parse(request.URL)
	if err != nil {
		return nil, err
	}
	if err := c.allows(target); err != nil {
		return nil, err
	}
	for try := 1; ; try++ {
		if err := c.awaitQuota(ctx); err != nil {
			return nil, err
		}
		reply, err := c.fetch(ctx, request)
		if _, final := errors.AsType[permanentError](err); final || errors.Is(err, outbound.NotPublic) || ctx.Err() != nil {
			return nil, cmp.Or(err, ctx.Err()) // ctx may have ended just after a good reply
		}
		asked, limited := c.throttled(reply)
		if err == nil && !limited && reply.Status < http.StatusInternalServerError {
			return reply, checkReply(reply, request.Types)
		}
		wait := max(asked, firstBackOff<<(try-1))
		if err := c.env.Gate().Hold(ctx, c.quotaName(), wait); err != nil {
			return nil, err
		}
		switch {
		case try < maxTries:
		case limited:
			return nil, &hostlimit.Busy{Until: c.env.Clock.Now().Add(max(wait, longestWait))}
		case err != nil:
			return nil, err
		default:
			return reply, &StatusError{reply}
		}
	}
}

func (c *Client) quotaName() string { return "source/" + c.config.Name }

func (c *Client) throttled(reply *Reply) (time.Duration, bool) {
	if reply == nil {
		return 0, false
	}
	asked := outbound.RetryAfter(reply.Header, c.env.Clock.Now())
	if c.config.Throttled != nil {
		if wait, limited := c.config.Throttled(reply); limited {
			return max(wait, asked), true
		}
	}
	return asked, reply.Status == http.StatusTooManyRequests
}

func (c *Client) awaitQuota(ctx context.Context) error {
	for {
		err := c.env.Gate().Take(ctx, c.quotaName(), c.config.Quota)
		busy, ok := errors.AsType[*hostlimit.Busy](err)
		if !ok || c.env.Clock.Until(busy.Until) > longestWait {
			return err
		}
		if err := c.env.Sleep(ctx, c.env.Clock.Until(busy.Until)); err != nil {
			return err
		}
	}
}

func (c *Client) fetch(ctx context.Context, request Request) (*Reply, error) {
	method := http.MethodGet
	if request.Body != nil {
		method = http.MethodPost
	}
	sent, err := http.NewRequestWithContext(ctx, method, request.URL, bytes.NewReader(request.Body))
	if err != nil {
		return nil, permanentError{err}
	}
	maps.Copy(sent.Header, c.config.Header)
	maps.Copy(sent.Header, request.Header)
	response, err := c.http.Do(sent)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, c.config.MaxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("reading from %s: %w", sent.URL.Host, err)
	}
	if int64(len(body)) > c.config.MaxBytes {
		return nil, permanentError{fmt.Errorf("%s sent more than %d bytes", sent.URL.Host, c.config.MaxBytes)}
	}
	return &Reply{Status: response.StatusCode, Header: response.Header, Body: body, URL: response.Request.URL.String()}, nil
}

func checkReply(reply *Reply, types []string) error {
	if reply.Status >= http.StatusMultipleChoices && reply.Status != http.StatusNotModified {
		return &StatusError{reply}
	}
	if len(types) == 0 {
		types = []string{"json"}
	}
	mediaType, _, _ := mime.ParseMediaType(reply.Header.Get("Content-Type"))
	if reply.Status == http.StatusOK && !slices.ContainsFunc(types, func(t string) bool { return strings.Contains(mediaType, t) }) {
		return fmt.Errorf("%s sent %q where %s was expected", outbound.Host(reply.URL), mediaType, strings.Join(types, " or "))
	}
	return nil
}

func (c *Client) checkRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) > maxRedirects {
		return permanentError{errors.New("too many redirects")}
	}
	if next.URL.Host != earlier[0].URL.Host {
		for name := range c.config.Header {
			next.Header.Del(name)
		}
	}
	return c.allows(next.URL)
}

func (c *Client) allows(target *url.URL) error {
	loopback := outbound.IsLoopback(target.Hostname())
	if loopback && !c.env.Config.Monitor.AllowLoopback {
		return permanentError{fmt.Errorf("%s is a loopback address: use --allow-loopback to reach it", target.Host)}
	}
	if target.Scheme != "https" && (target.Scheme != "http" || !loopback) {
		return permanentError{fmt.Errorf("%s://%s is not HTTPS", target.Scheme, target.Host)}
	}
	for _, allowed := range c.config.Allow {
		base, err := url.Parse(allowed)
		if err == nil && base.Scheme == target.Scheme && strings.EqualFold(base.Host, target.Host) &&
			strings.HasPrefix(withTrailingSlash(target.Path), withTrailingSlash(base.Path)) {
			return nil
		}
	}
	return permanentError{fmt.Errorf("%s://%s%s is not on the allowlist of %s", target.Scheme, target.Host, target.EscapedPath(), c.config.Name)}
}

func withTrailingSlash(urlPath string) string {
	return strings.TrimSuffix(path.Clean("/"+urlPath), "/") + "/"
}
