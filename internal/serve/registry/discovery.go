package registry

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
)

const (
	usualResources = 20
	x402Version    = 2
)

const resourcesQuery = `query X402Discovery($passing: Boolean!, $query: String, $type: String, $payTo: String, $scheme: String,
	$network: String, $extension: String, $first: Int!, $offset: Int!) {
	page: x402Resources(passing: $passing, query: $query, type: $type, payTo: $payTo, scheme: $scheme,
		network: $network, extension: $extension, first: $first, offset: $offset) { items total partial } }`

type resourcePage struct {
	Items   []string
	Total   int
	Partial bool

	limit, offset int
}

// resources reads the offset from the named parameter.
func (v view) resources(r *http.Request, search, offsetParameter string) (resourcePage, error) {
	query := r.URL.Query()
	limit, limitErr := number(query, "limit", usualResources, 1)
	offset, offsetErr := number(query, offsetParameter, 0, 0)
	if err := cmp.Or(limitErr, offsetErr); err != nil {
		return resourcePage{}, err
	}
	limit = min(limit, maxLimit)
	variables := texts(query, map[string]string{"type": "type", "payTo": "payTo", "scheme": "scheme", "network": "network", "extension": "extensions"})
	variables["first"], variables["offset"] = limit, offset
	if search != "" {
		variables["query"] = search
	}
	page, err := ask[resourcePage](r, v, resourcesQuery, variables)
	page.limit, page.offset = limit, offset
	if page.hasMore() {
		page.limit = len(page.Items) // a page of large items ends early, and a client may advance by the limit
	}
	return page, err
}

func (p resourcePage) hasMore() bool { return p.offset+len(p.Items) < p.Total }

type resourceList struct {
	Version    int               `json:"x402Version"`
	Items      []json.RawMessage `json:"items"`
	Pagination struct {
		Limit  int `json:"limit"`
		Offset int `json:"offset"`
		Total  int `json:"total"`
	} `json:"pagination"`
}

func (v view) listResources(r *http.Request) (resourceList, error) {
	page, err := v.resources(r, "", "offset")
	list := resourceList{Version: x402Version, Items: asJSON(page.Items)}
	list.Pagination.Limit, list.Pagination.Offset, list.Pagination.Total = page.limit, page.offset, page.Total
	return list, err
}

type searchResult struct {
	Version        int               `json:"x402Version"`
	Resources      []json.RawMessage `json:"resources"`
	PartialResults bool              `json:"partialResults"`
	Pagination     struct {
		Limit  int     `json:"limit"`
		Cursor *string `json:"cursor"`
	} `json:"pagination"`
}

func (v view) searchResources(r *http.Request) (searchResult, error) {
	search := strings.TrimSpace(r.URL.Query().Get("query"))
	if search == "" {
		return searchResult{}, badRequest("give the text to search for as the parameter query")
	}
	page, err := v.resources(r, search, "cursor")
	result := searchResult{Version: x402Version, Resources: asJSON(page.Items), PartialResults: page.Partial || page.hasMore()}
	result.Pagination.Limit = page.limit
	if page.hasMore() {
		result.Pagination.Cursor = new(strconv.Itoa(page.offset + len(page.Items)))
	}
	return result, err
}
