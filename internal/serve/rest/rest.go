// Package rest serves the API to callers without GraphQL. Every route is a GraphQL operation, so it has the API's keys and limits.
// The parameters and the OpenAPI description are made from the schema, so neither can fall behind it.
package rest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"assay/internal/serve/httpapi"
)

const (
	prefix          = "/api/v1"
	simulatedHeader = "Assay-Simulated"
)

// API runs a GraphQL operation for the context's caller.
type API interface {
	Run(ctx context.Context, query string, variables map[string]any) *graphql.Response
	Schema() *ast.Schema
}

// operation is a route with what the schema says of it.
type operation struct {
	route
	query      string
	root       *ast.Field
	parameters []parameter
}

// Routes gives the handlers by ServeMux pattern. It fails only if a route asks for what the schema lacks.
func Routes(api API, simulated bool) (map[string]http.Handler, error) {
	handlers := map[string]http.Handler{"/api/": http.HandlerFunc(noRoute)}
	operations := make([]operation, len(routes))
	for i, r := range routes {
		op, err := operationOf(api.Schema(), r)
		if err != nil {
			return nil, fmt.Errorf("the route %s: %w", r.path, err)
		}
		operations[i] = op
		handlers["GET "+prefix+r.path] = op.handler(api, simulated)
	}
	description := sync.OnceValue(func() document { return describe(api.Schema(), operations, simulated) })
	handlers["GET /openapi.json"] = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		httpapi.WriteJSON(w, http.StatusOK, description())
	})
	return handlers, nil
}

func noRoute(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		httpapi.WriteError(w, r, http.StatusMethodNotAllowed, "BAD_REQUEST", "send a GET: the routes under "+prefix+" only read")
		return
	}
	httpapi.WriteError(w, r, http.StatusNotFound, "NOT_FOUND", "there is no such route: /openapi.json lists them")
}

func operationOf(schema *ast.Schema, r route) (operation, error) {
	field := schema.Query.Fields.ForName(r.field)
	var variables, arguments []string
	for _, argument := range field.Arguments {
		variable := "$" + argument.Name + ": " + argument.Type.String()
		if argument.DefaultValue != nil {
			variable += " = " + argument.DefaultValue.String()
		}
		variables = append(variables, variable)
		arguments = append(arguments, argument.Name+": $"+argument.Name)
	}
	query := fmt.Sprintf("query REST_%s%s { result: %s%s { %s } }", r.id, inBrackets(variables), r.field, inBrackets(arguments), r.selection)
	parsed, errs := gqlparser.LoadQueryWithRules(schema, query, nil)
	if errs != nil {
		return operation{}, errs
	}
	root, _ := parsed.Operations[0].SelectionSet[0].(*ast.Field)
	return operation{route: r, query: query, root: root, parameters: parametersOf(schema, field, r.path)}, nil
}

func inBrackets(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "(" + strings.Join(items, ", ") + ")"
}

func (op operation) handler(api API, simulated bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if simulated {
			w.Header().Set(simulatedHeader, "true")
		}
		variables, err := op.variables(r)
		if err != nil {
			httpapi.WriteError(w, r, http.StatusBadRequest, "BAD_USER_INPUT", err.Error())
			return
		}
		response := api.Run(r.Context(), op.query, variables)
		var data struct{ Result json.RawMessage }
		switch {
		case len(response.Errors) > 0:
			status, code := httpapi.StatusOf(response.Errors[0])
			httpapi.WriteError(w, r, status, code, response.Errors[0].Message)
		case json.Unmarshal(response.Data, &data) != nil:
			httpapi.WriteError(w, r, http.StatusInternalServerError, "INTERNAL", "internal error")
		case string(data.Result) == "null":
			httpapi.WriteError(w, r, http.StatusNotFound, "NOT_FOUND", "there is no such "+op.field)
		default:
			httpapi.WriteJSON(w, http.StatusOK, data.Result)
		}
	})
}
