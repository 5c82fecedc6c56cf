package documents

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/config"
	"assay/internal/domain/page"
)

func TestAReasoningModelsAnswerIsRead(t *testing.T) {
	for _, content := range []string{
		`"<think>Is it {\"label\": \"cosmetic\"}? No.</think>\n{\"label\": \"access\", \"quote\": \"a key\"}"`,
		`[{"type": "thinking", "thinking": [{"type": "text", "text": "{hm}"}]}, {"type": "text", "text": "{\"label\": \"access\", \"quote\": \"a key\"}"}]`,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprintf(w, `{"choices": [{"message": {"role": "assistant", "content": %s}}]}`, content)
		}))
		t.Cleanup(server.Close)
		label, err := askLabel(t.Context(), &config.LabelModel{URL: server.URL}, page.Diff{Added: []string{"You now need a key."}})
		require.NoError(t, err)
		require.EqualValues(t, "ACCESS", label)
	}
}

func TestALongPageIsCutToTheLinesNearestTheStatement(t *testing.T) {
	const text = "About our company\nPay by card\nOur history so far\nOr pay with x402"
	require.Equal(t, text, nearestLines(text, "Pay with x402", len(text)))
	require.Equal(t, "Pay by card\nOr pay with x402", nearestLines(text, "Pay with x402", 40))
}
