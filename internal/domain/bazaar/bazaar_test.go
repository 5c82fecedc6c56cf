package bazaar

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/domain/payment"
)

func TestEachVersionsSchemasAndExamples(t *testing.T) {
	const city = `{"properties":{"city":{"type":"string"}},"required":["city"],"type":"object"}`
	for record, want := range map[string]Call{
		`{"extensions":{"bazaar":{"info":{"input":{"queryParams":{"city":"Oslo"}},"output":{"type":"json","example":{"c":3}}},
			"schema":{"properties":{"input":{"properties":{"queryParams":` + city + `}},"output":{"properties":{"example":` + city + `}}}}}}}`: {
			InputSchema: `{"properties":{"queryParams":` + city + `},"type":"object"}`, InputExample: `{"queryParams":{"city":"Oslo"}}`,
			OutputSchema: city, OutputExample: `{"c":3}`,
		},
		`{"accepts":[{"mimeType":"text/csv","outputSchema":{"input":{"bodyType":"json","bodyFields":{"city":{"type":"string","required":true}}},
			"output":{"ok":"boolean"}}}]}`: {
			BodyType: "json", MimeType: "text/csv", InputSchema: `{"properties":{"body":` + city + `},"type":"object"}`,
			OutputSchema: `{"properties":{"ok":{"type":"boolean"}},"type":"object"}`,
		},
		`{"extensions":{"bazaar":{"info":{"input":{"type":"mcp","inputSchema":` + city + `}}}}}`: {
			InputSchema: `{"properties":{"arguments":` + city + `},"type":"object"}`,
		},
		`{"accepts":[{"outputSchema":{"output":{"example":"` + strings.Repeat("a", MaxSchemaBytes) + `"}}}]}`: {},
		`{"accepts":[7,{"outputSchema":{"output":{"type":"object"}}}],"extensions":"none"}`:                   {},
		`null`: {},
	} {
		require.Equal(t, want, Read(record).Call(), record)
	}
}

func TestHidingDescriptionsLeavesWhatIsNeededToPay(t *testing.T) {
	item := Read(`{"description":"Tides","tags":["sea"],"metadata":{"description":"More tides"},"quality":{"l30DaysTotalCalls":3},
		"accepts":[{"description":"The tides of every harbour","amount":12345678901234567890123,"extra":{"name":"Tides"},"maxTimeoutSeconds":60,
		"outputSchema":{"input":{"queryParams":{"port":{"description":"A harbour"}}},"output":{"example":{"description":"Tides","about":"The tides of every harbour."}}}}]}`)
	item.HideDescriptions()
	require.Equal(t, `{"accepts":[{"amount":12345678901234567890123,"description":"","extra":{"name":"Tides"},"maxTimeoutSeconds":60,`+
		`"outputSchema":{"input":{"queryParams":{"port":{"description":"A harbour"}}},"output":{"example":{"about":"","description":""}}}}],"metadata":{}}`, encode(item))
}

func TestOneOfferMustFitTheWholeFilter(t *testing.T) {
	facets := Facets(Read(`{"accepts":[{"extensions":{"bazaar":{}}}]}`), &fact.PaidDetails{Offers: []fact.Offer{
		{Scheme: "exact", Network: "eip155:8453", PayTo: "0xaa"}, {Scheme: "upto", Network: "eip155:137", PayTo: "0xbb"},
	}})
	for filter, want := range map[Filter]bool{
		{}: true, {Type: "http", Extension: "bazaar"}: true, {Network: "base", PayTo: "0xAA", Scheme: "exact"}: true,
		{Type: "mcp"}: false, {Extension: "other"}: false, {Network: "base", Scheme: "upto"}: false, {PayTo: "0xcc"}: false, {Network: "nowhere"}: false,
	} {
		require.Equal(t, want, filter.Test(payment.Builtin)(facets), filter)
	}
}
