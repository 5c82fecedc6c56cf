package huggingface_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/ingest/signals/huggingface"
	"assay/ingest/signals/signalstest"
	"assay/ingest/standin"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestAMissingHubModelIsNoFailureButABadTokenIs(t *testing.T) {
	h := signalstest.New(t, huggingface.Upstream, false, func(time.Time) standin.Content {
		return standin.Content{HubModels: []standin.HubModel{{Name: "acme/public", Downloads: 900, Likes: 7}}}
	})
	require.Empty(t, h.MustRead("model:acme/owl-1", "hf:acme/private"))
	require.Len(t, h.Asked("acme/private"), 1)
	require.Equal(t, map[string]float64{"hf_downloads_30d": 900, "hf_likes": 7}, h.MustRead("model:acme/owl-2", "hf:acme/public"))

	h.Answer("/huggingface/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Error-Message", "Invalid credentials in Authorization header")
		w.WriteHeader(http.StatusUnauthorized)
	})
	_, err := h.Read("model:acme/owl-1", "hf:acme/private")
	require.ErrorContains(t, err, "the token was refused")
}
