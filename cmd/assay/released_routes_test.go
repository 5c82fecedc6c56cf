package main

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// releasedRoutesAnswer sends a request for each line of routes.txt. A refusal of its empty body still shows that the route is there.
func releasedRoutesAnswer(t *testing.T, demo *serving) {
	routes, err := os.ReadFile("testdata/routes.txt")
	require.NoError(t, err)
	for route := range strings.Lines(string(routes)) {
		method, path, _ := strings.Cut(strings.TrimSpace(route), " ")
		if method == http.MethodGet {
			status, body := demo.get(t, path)
			require.Equal(t, http.StatusOK, status, "%s: %.200s", path, body)
			continue
		}
		status, body := post(t, demo.base+path, "", http.NoBody)
		require.Contains(t, []int{http.StatusBadRequest, http.StatusUnauthorized, http.StatusUnprocessableEntity}, status, "%s: %.200s", path, body)
	}
}
