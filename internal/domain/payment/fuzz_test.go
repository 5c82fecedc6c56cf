package payment

import (
	"encoding/base64"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
)

func FuzzChallenge(f *testing.F) {
	f.Add([]byte(`{"x402Version":2,"accepts":[{"scheme":"exact","network":"eip155:8453","asset":"0x1","amount":"2500","payTo":"0x2"}]}`), "")
	f.Add([]byte(`{"x402Version":1,"accepts":[{"network":"base","maxAmountRequired":1e999},null,7]}`), `L402 macaroon="a", Payment id="b"`)
	f.Fuzz(func(t *testing.T, body []byte, authenticate string) {
		for _, header := range []http.Header{{"Www-Authenticate": {authenticate}}, {"Payment-Required": {base64.StdEncoding.EncodeToString(body)}}} {
			c := ReadChallenge(header, func() []byte { return body })
			terms := fact.Terms{Version: c.Version, Offers: c.Offers}
			require.Empty(t, Diff(terms, terms))
			for _, offer := range c.Offers {
				require.Regexp(t, `^[0-9.]*$`, offer.Amount)
			}
		}
	})
}
