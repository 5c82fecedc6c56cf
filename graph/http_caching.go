package graph

import (
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"strings"

	"assay/graph/cache"
	"assay/internal/limits/access"
)

// freshFor is as long as a new fact may take to show anyway.
const freshFor = "max-age=5"

// describeForCaches sets the headers of a GET's reply, and tells whether the caller has that reply already.
// With reusable, the reply holds for its whole generation.
func describeForCaches(header http.Header, r *http.Request, reply *cache.Reply, reusable bool) (unchanged bool) {
	caller := access.CallerOf(r.Context())
	switch {
	case len(reply.Errors) > 0:
		return false
	case !reusable || len(reply.Extensions) > 0:
		header.Set("Cache-Control", "private, no-cache")
	case caller.KeyID == "" && caller.Scope == access.Anyone:
		header.Set("Cache-Control", "public, "+freshFor)
	default:
		header.Set("Cache-Control", "private, "+freshFor)
	}
	// The tag is weak, since it stands for the gzipped reply too.
	digest := sha256.Sum256(reply.Body)
	tag := `"` + base64.RawURLEncoding.EncodeToString(digest[:16]) + `"`
	header.Set("ETag", "W/"+tag)
	known := strings.Join(r.Header.Values("If-None-Match"), ",")
	return known == "*" || strings.Contains(known, tag)
}
