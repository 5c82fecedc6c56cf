package httpapi

import (
	"net/http"
	"slices"
	"strings"
)

// anyOriginPrefixes are the paths of the registries' protocols, whose clients run in editors' own origins.
var anyOriginPrefixes = []string{"/registry/", "/x402/"}

// withAnyOrigin answers those paths by open, whatever `access.cors_origins` says, and the others by rest.
// A preflight request carries no key, so it is answered before one is asked for.
func withAnyOrigin(open, rest http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !slices.ContainsFunc(anyOriginPrefixes, func(prefix string) bool { return strings.HasPrefix(r.URL.Path, prefix) }) {
			rest.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Methods", "GET, OPTIONS")
		w.Header().Set("Access-Control-Allow-Headers", "Authorization, Content-Type")
		if r.Method == http.MethodOptions {
			w.WriteHeader(http.StatusNoContent)
			return
		}
		open.ServeHTTP(w, r)
	})
}
