// Package analyst runs SQL read-only. It goes over HTTP, where ClickHouse writes the output format.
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

// Query is a statement, with the values of its {name:Type} parameters and any settings.
type Query struct {
	SQL        string
	Format     string // as ClickHouse names it
	Parameters map[string]string
	Settings   map[string]string
}

// Run streams a query's result.
func (l Login) Run(ctx context.Context, q Query, out io.Writer) error {
	parameters := url.Values{"database": {l.Database}, "default_format": {q.Format}, "http_write_exception_in_output_format": {"0"}, "cancel_http_readonly_queries_on_client_close": {"1"}}
	parameters.Set("skip_unavailable_shards", "0") // whatever the server's profile says, a result is whole or an error
	for name, value := range q.Parameters {
		parameters.Set("param_"+name, value)
	}
	for name, value := range q.Settings {
		parameters.Set(name, value)
	}
	// ClickHouse treats a GET as read-only whoever asks, which covers an outside server's login too.
	parameters.Set("query", q.SQL)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(l.URL, "/")+"/?"+parameters.Encode(), http.NoBody)
	if err != nil {
		return errors.New("--clickhouse-http is not a URL such as http://HOST:8123")
	}
	request.SetBasicAuth(l.User, l.Password)
	reply, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true, DisableCompression: true}}).Do(request)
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

var noise = regexp.MustCompile(`^Code: \d+\. DB::Exception: |\s*\(version [^\n]*\s*$|Expected one of: .*\. |: while executing 'FUNCTION (?s:.*throwIf.*)`)

func tidy(complaint string) string {
	return strings.Join(strings.Fields(noise.ReplaceAllString(complaint, "")), " ")
}
