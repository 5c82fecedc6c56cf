// Package analyst runs a user's own SQL, read-only. It goes over HTTP, where ClickHouse writes the output format.
package analyst

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

const maxComplaintBytes = 4 << 10

// Login is a way to ClickHouse's HTTP port.
type Login struct {
	URL, Database, User, Password string
}

// Query streams a query's result in a ClickHouse output format.
func (l Login) Query(ctx context.Context, sql, format string, out io.Writer) error {
	parameters := url.Values{"database": {l.Database}, "default_format": {format}, "http_write_exception_in_output_format": {"0"}, "cancel_http_readonly_queries_on_client_close": {"1"}}
	// ClickHouse treats a GET as read-only whoever asks, which covers an outside server's login too.
	parameters.Set("query", sql)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(l.URL, "/")+"/?"+parameters.Encode(), http.NoBody)
	if err != nil {
		return errors.New("--clickhouse-http is not a URL such as http://HOST:8123")
	}
	request.SetBasicAuth(l.User, l.Password)
	reply, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach ClickHouse's HTTP port at %s (set --clickhouse-http): %w", request.URL.Host, failure.Err)
	}
	defer func() { _ = reply.Body.Close() }()
	if reply.StatusCode != http.StatusOK {
		complaint, _ := io.ReadAll(io.LimitReader(reply.Body, maxComplaintBytes))
		return errors.New(tidy(string(complaint)))
	}
	if _, err := io.Copy(out, reply.Body); err != nil {
		return fmt.Errorf("the result is incomplete: %w", err)
	}
	return nil
}

var noise = regexp.MustCompile(`^Code: \d+\. DB::Exception: |\s*\(version [^\n]*\s*$|Expected one of: .*\. `)

func tidy(complaint string) string {
	return strings.Join(strings.Fields(noise.ReplaceAllString(complaint, "")), " ")
}
