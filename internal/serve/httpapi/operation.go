package httpapi

import (
	"fmt"
	"net/http"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"assay/internal/limits/access"
)

var statusOfCode = map[string]int{
	"BAD_REQUEST":               http.StatusBadRequest,
	"BAD_USER_INPUT":            http.StatusBadRequest,
	"BAD_CURSOR":                http.StatusBadRequest,
	"LIMIT_EXCEEDED":            http.StatusBadRequest,
	"GRAPHQL_VALIDATION_FAILED": http.StatusBadRequest,
	"CURSOR_EXPIRED":            http.StatusGone,
	"TIMEOUT":                   http.StatusGatewayTimeout,
}

// StatusOf is for a route that answers with a GraphQL operation. It gives an error's HTTP status and its code.
func StatusOf(err *gqlerror.Error) (status int, code string) {
	code = fmt.Sprint(err.Extensions["code"])
	if status, known := statusOfCode[code]; known {
		return status, code
	}
	if status, known := statusOf[access.Code(code)]; known {
		return status, code
	}
	return http.StatusInternalServerError, code
}
