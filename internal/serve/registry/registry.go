// Package registry speaks the MCP Registry's read API and x402 discovery. Every route is a GraphQL operation, so it has the API's limits.
package registry

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strconv"

	"github.com/99designs/gqlgen/graphql"

	"assay/internal/serve/httpapi"
)

// maxLimit is the largest page of both protocols. A larger limit gets a page of this size, as from the lists themselves.
const maxLimit = 100

// API runs a GraphQL operation for the context's caller.
type API interface {
	Run(ctx context.Context, query string, variables map[string]any) *graphql.Response
}

// Routes gives the handlers by ServeMux pattern.
func Routes(api API) map[string]http.Handler {
	routes := map[string]http.Handler{}
	for name, passing := range map[string]bool{"all": false, "passing": true} {
		v := view{api, passing}
		servers, discovery := "GET /registry/"+name+"/v0.1/servers", "GET /x402/"+name+"/discovery"
		routes[servers] = handle(v.listServers)
		routes[servers+"/{name}/versions"] = handle(v.listVersions)
		routes[servers+"/{name}/versions/{version}"] = handle(v.getVersion)
		routes[discovery+"/resources"] = handle(v.listResources)
		routes[discovery+"/search"] = handle(v.searchResources)
	}
	return routes
}

// view is all services, or those that are passing.
type view struct {
	api     API
	passing bool
}

// failure is an error for the caller, in the form that both protocols use.
type failure struct {
	status  int
	Message string `json:"error"`
}

func (f *failure) Error() string { return f.Message }

func badRequest(message string) error { return &failure{http.StatusBadRequest, message} }

func handle[Reply any](answer func(*http.Request) (Reply, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply, err := answer(r)
		if err == nil {
			httpapi.WriteJSON(w, http.StatusOK, reply)
			return
		}
		f, meant := errors.AsType[*failure](err)
		if !meant {
			f = &failure{http.StatusInternalServerError, "internal error"}
		}
		httpapi.WriteJSON(w, f.status, f)
	})
}

// ask runs an operation whose one field has the alias `page`.
func ask[Page any](r *http.Request, v view, query string, variables map[string]any) (Page, error) {
	var data struct{ Page Page }
	variables["passing"] = v.passing
	response := v.api.Run(r.Context(), query, variables)
	if len(response.Errors) > 0 {
		status, _ := httpapi.StatusOf(response.Errors[0])
		return data.Page, &failure{status, response.Errors[0].Message}
	}
	err := json.Unmarshal(response.Data, &data)
	return data.Page, err
}

// texts makes variables of the parameters that are given, by the variables' names.
func texts(query url.Values, parameters map[string]string) map[string]any {
	variables := map[string]any{}
	for variable, parameter := range parameters {
		if value := query.Get(parameter); value != "" {
			variables[variable] = value
		}
	}
	return variables
}

func number(query url.Values, parameter string, usual, least int) (int, error) {
	if query.Get(parameter) == "" {
		return usual, nil
	}
	value, err := strconv.ParseInt(query.Get(parameter), 10, 32)
	if err != nil || int(value) < least {
		return 0, badRequest(parameter + " must be a whole number from " + strconv.Itoa(least))
	}
	return int(value), nil
}

func asJSON(texts []string) []json.RawMessage {
	records := make([]json.RawMessage, len(texts))
	for i, text := range texts {
		records[i] = json.RawMessage(text)
	}
	return records
}
