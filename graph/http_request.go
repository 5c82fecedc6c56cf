package graph

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/99designs/gqlgen/graphql"
)

var (
	errBadMethod  = errors.New("send a GET, or a POST with Content-Type: application/json")
	errBadBody    = errors.New(`the body must be one JSON object such as {"query": "…", "variables": {…}}, or a list of them`)
	errBadURL     = errors.New("the URL must have the parameter query, and a JSON object in variables and extensions if it has those")
	errBadOnError = errors.New("onError must be PROPAGATE, or be left out")
)

// request is one operation as it was sent.
type request struct {
	graphql.RawParams
	OnError string `json:"onError"`
}

// namesQuery is true for a query's text, and for the hash of a persisted one.
func (r *request) namesQuery() bool {
	return r != nil && (r.Query != "" || r.Extensions["persistedQuery"] != nil)
}

// in gives the context in which the operation runs.
func (r *request) in(ctx context.Context) context.Context {
	if r.OnError != "" {
		return propagatingErrors(ctx)
	}
	return ctx
}

// readBody returns an empty body for a GET.
func readBody(w http.ResponseWriter, r *http.Request) (string, error) {
	if r.Method == http.MethodGet {
		return "", nil
	}
	mediaType, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";")
	if r.Method != http.MethodPost || !strings.EqualFold(strings.TrimSpace(mediaType), plainJSON) {
		return "", errBadMethod
	}
	text, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); err != nil && !tooLarge {
		return "", errBadBody
	}
	return string(text), err
}

func isBatch(body string) bool { return strings.HasPrefix(strings.TrimSpace(body), "[") }

// parseRequests gives at least one. It keeps the request out of its error; gqlgen's transports would echo it.
func parseRequests(r *http.Request, body string) ([]*request, error) {
	requests, unreadable := make([]*request, 1), errBadBody
	var read bool
	switch {
	case r.Method == http.MethodGet:
		requests[0], read = readURL(r.URL)
		unreadable = errBadURL
	case isBatch(body):
		read = decode(body, &requests)
	default:
		read = decode(body, &requests[0])
	}
	if !read || len(requests) == 0 || slices.ContainsFunc(requests, func(r *request) bool { return !r.namesQuery() }) {
		return nil, unreadable
	}
	if slices.ContainsFunc(requests, func(r *request) bool { return r.OnError != "" && r.OnError != "PROPAGATE" }) {
		return nil, errBadOnError
	}
	return requests, nil
}

func readURL(u *url.URL) (r *request, read bool) {
	values, err := url.ParseQuery(u.RawQuery)
	r = &request{RawParams: graphql.RawParams{Query: values.Get("query"), OperationName: values.Get("operationName")}, OnError: values.Get("onError")}
	optional := func(name string, into *map[string]any) bool {
		return values.Get(name) == "" || decode(values.Get(name), into)
	}
	return r, err == nil && optional("variables", &r.Variables) && optional("extensions", &r.Extensions)
}

// decode keeps numbers as they were written, so that an Int stays one.
func decode[T any](text string, into *T) bool {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into) == nil && strings.TrimSpace(text[decoder.InputOffset():]) == ""
}
