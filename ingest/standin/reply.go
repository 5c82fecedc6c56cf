package standin

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
)

// Object is a JSON object of another service's making.
type Object = map[string]any

// Refuse answers with an error status and a message in JSON.
func Refuse(rw http.ResponseWriter, status int, message string) {
	RefuseWith(rw, status, Object{"message": message})
}

// RefuseWith answers with an error status and a JSON body.
func RefuseWith(rw http.ResponseWriter, status int, body Object) {
	rw.Header().Set("Content-Type", "application/json")
	rw.WriteHeader(status)
	_ = json.NewEncoder(rw).Encode(body)
}

// SendJSON is Send for a value as JSON.
func SendJSON(rw http.ResponseWriter, r *http.Request, reply any) {
	body, err := json.Marshal(reply)
	if err != nil {
		Refuse(rw, http.StatusInternalServerError, err.Error())
		return
	}
	Send(rw, r, "application/json; charset=utf-8", body)
}

// Send answers with a body and its ETag, or with 304 if the caller has it.
func Send(rw http.ResponseWriter, r *http.Request, contentType string, body []byte) {
	tag := fmt.Sprintf(`"%.8x"`, sha256.Sum256(body))
	rw.Header().Set("ETag", tag)
	if r.Header.Get("If-None-Match") == tag {
		rw.WriteHeader(http.StatusNotModified)
		return
	}
	rw.Header().Set("Content-Type", contentType)
	_, _ = rw.Write(body)
}

// IntParam reads a query parameter that is a whole number.
func IntParam(r *http.Request, name string, otherwise int) int {
	if value, err := strconv.Atoi(r.FormValue(name)); err == nil && value >= 0 {
		return value
	}
	return otherwise
}

// Page copies up to size rows from offset on.
func Page[T any](rows []T, offset, size int) []T {
	return append([]T{}, rows[min(offset, len(rows)):min(offset+size, len(rows))]...)
}

// FindPackage gives the package that the path names, or answers 404.
func FindPackage(rw http.ResponseWriter, r *http.Request, packages []Package) (Package, bool) {
	i := slices.IndexFunc(packages, func(p Package) bool { return p.Name == r.PathValue("name") })
	if i < 0 {
		Refuse(rw, http.StatusNotFound, "Not Found")
		return Package{}, false
	}
	return packages[i], true
}

// RepositoryURL is the repository as a manifest spells it, or "".
func (p Package) RepositoryURL() string {
	if p.Repository == "" {
		return ""
	}
	return "git+https://github.com/" + p.Repository + ".git"
}
