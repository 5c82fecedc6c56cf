package mcpserver

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/testkit/compat"
)

func TestReleasedToolsKeepTheirArguments(t *testing.T) {
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/mcp", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`))
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	recorded := httptest.NewRecorder()
	Handler(nil, false).ServeHTTP(recorded, request)
	var listed struct {
		Result struct {
			Tools []struct {
				Name        string
				InputSchema struct {
					Properties map[string]json.RawMessage
					Required   []string
				}
			}
		}
	}
	require.NoError(t, json.Unmarshal(recorded.Body.Bytes(), &listed))
	var present []string
	for _, tool := range listed.Result.Tools {
		present = append(present, strings.Join(append([]string{tool.Name, "needs:"}, slices.Sorted(slices.Values(tool.InputSchema.Required))...), " "))
		for argument := range tool.InputSchema.Properties {
			present = append(present, tool.Name+"."+argument)
		}
	}
	compat.Kept(t, "tools.txt", present)
}
