package graph_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/ast"

	"assay/graph"
	"assay/internal/config"
	"assay/internal/limits/access"
	"assay/internal/testkit/apitest"
)

var accessNow = time.Date(2026, 3, 10, 9, 10, 15, 0, time.UTC)

func guardedAPI(t *testing.T, settings config.Access) *apitest.API {
	t.Helper()
	t.Parallel()
	api := apitest.New(t, accessNow, func(d *graph.Dependencies) { d.Config.Access = settings })
	api.Refresh(t)
	return api
}

type httpReply struct {
	status int
	header http.Header
	body   string
}

// sendHTTP takes headers as name, value, name, value.
func sendHTTP(t *testing.T, c apitest.Client, method, url string, body io.Reader, headers ...string) httpReply {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, body)
	require.NoError(t, err)
	request.Header.Set("Authorization", c.Header.Get("Authorization"))
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	reply, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = reply.Body.Close() }()
	text, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	return httpReply{reply.StatusCode, reply.Header, string(text)}
}

func sendQuery(t *testing.T, c apitest.Client, query string, headers ...string) httpReply {
	t.Helper()
	body, err := json.Marshal(map[string]string{"query": query})
	require.NoError(t, err)
	return sendHTTP(t, c, http.MethodPost, c.URL, strings.NewReader(string(body)), headers...)
}

// validCall selects a field with the least that makes it valid.
func validCall(schema *ast.Schema, field *ast.FieldDefinition) string {
	var args []string
	for _, arg := range field.Arguments {
		if arg.Type.NonNull && arg.DefaultValue == nil {
			args = append(args, arg.Name+":"+validLiteral(schema, arg.Type))
		}
	}
	call := field.Name
	if args != nil {
		call += "(" + strings.Join(args, " ") + ")"
	}
	if !schema.Types[field.Type.Name()].IsLeafType() {
		call += "{__typename}"
	}
	return call
}

func validLiteral(schema *ast.Schema, of *ast.Type) string {
	switch definition := schema.Types[of.Name()]; {
	case of.Elem != nil:
		return "[]"
	case definition.Kind == ast.Enum:
		return definition.EnumValues[0].Name
	case definition.Kind == ast.InputObject:
		literal := "{"
		for _, field := range definition.Fields {
			if field.Type.NonNull {
				literal += field.Name + ":" + validLiteral(schema, field.Type) + " "
			}
		}
		return literal + "}"
	}
	return map[string]string{"Int": "1", "Float": "1", "Boolean": "true", "Time": `"2026-03-01T00:00:00Z"`, "ID": `"x"`, "String": `"x"`}[of.Name()]
}

func TestEveryMutationNeedsAScopeUnlessItIsMeantForAnyone(t *testing.T) {
	api := guardedAPI(t, config.Access{SelfIssuedKeys: true})
	forAnyone := []string{"issueKey", "sendFeedback", "reportOutcome", "reportCorrection", "optOut"}
	callers := []apitest.Client{api.Anonymous(), api.WithScope(t, access.Read), api.WithScope(t, access.Ingest), api.Client}
	admitted := func(query string) (pattern string) {
		for _, caller := range callers {
			body := sendQuery(t, caller, query).body
			require.NotContains(t, body, "GRAPHQL_", query)
			pattern += map[bool]string{true: "-", false: "+"}[strings.Contains(body, `"UNAUTHENTICATED"`) || strings.Contains(body, `"FORBIDDEN"`)]
		}
		return pattern
	}
	schema := api.Graph.Schema()
	for _, field := range schema.Mutation.Fields {
		want := "---+"
		if slices.Contains(forAnyone, field.Name) {
			want = "++++"
		} else if strings.HasPrefix(field.Name, "push") {
			want = "--++"
		}
		require.Equal(t, want, admitted("mutation{...F} fragment F on Mutation{... on Mutation{alias:"+validCall(schema, field)+"}}"), field.Name)
	}
	saysPrivate := regexp.MustCompile(`(?i)scope admin|admin scope|admin key|for administrators|administrators only|only administrators`)
	for _, field := range schema.Query.Fields {
		if saysPrivate.MatchString(field.Description) || field.Name == "correctionReports" {
			require.Equal(t, "---+", admitted("{"+validCall(schema, field)+"}"), field.Name)
		}
	}
}

func TestVisitorsIssueThemselvesAReadKeyWhereReadingNeedsOne(t *testing.T) {
	api := guardedAPI(t, config.Access{RequireKey: true, SelfIssuedKeys: true})
	visitor := api.Anonymous()
	require.Contains(t, visitor.Refusal(t, `{simulated}`, nil), "UNAUTHENTICATED: reading needs a key")
	require.Equal(t, http.StatusUnauthorized, sendHTTP(t, visitor, http.MethodGet, api.Base+"/", nil).status)
	require.Equal(t, http.StatusOK, sendHTTP(t, visitor, http.MethodGet, api.Base+"/readyz", nil).status)

	const issue = `mutation{issueKey(name:"mine"){key}}`
	require.Contains(t, visitor.Refusal(t, `mutation{issueKey(name:" "){key}}`, nil), "BAD_USER_INPUT") // and takes no turn
	var issued struct{ IssueKey struct{ Key string } }
	for range 3 {
		visitor.Query(t, issue, nil, &issued)
	}
	holder := visitor.WithKey(issued.IssueKey.Key)
	holder.Expect(t, `{simulated}`, `{"simulated":false}`)
	require.Contains(t, holder.Refusal(t, `mutation{pushSignals(rows:[]){read}}`, nil), "FORBIDDEN")
	require.Contains(t, holder.Refusal(t, issue, nil), "RATE_LIMITED: issueKey is limited to 3 a day")
	api.FakeClock.Advance(24 * time.Hour)
	visitor.Query(t, issue, nil, &issued)

	reply := sendQuery(t, visitor.WithKey(issued.IssueKey.Key+"x"), `{simulated}`)
	require.Equal(t, http.StatusUnauthorized, reply.status)
	require.NotContains(t, reply.body, issued.IssueKey.Key)
}

func TestAliasesDoNotMultiplyDailyTurns(t *testing.T) {
	api := guardedAPI(t, config.Access{})
	require.Contains(t, api.Anonymous().Refusal(t, `mutation{issueKey(name:"mine"){key}}`, nil), "FORBIDDEN")
	var many strings.Builder
	for i := range 13 {
		fmt.Fprintf(&many, `a%[1]d:sendFeedback(kind:IDEA,message:"idea %[1]d"){entityId}`, i)
	}
	require.Contains(t, api.Anonymous().Refusal(t, "mutation{"+many.String()+"}", nil), "RATE_LIMITED")
	var shown struct{ Feedback []struct{ Message string } }
	api.Query(t, `{feedback{message}}`, nil, &shown)
	require.Len(t, shown.Feedback, 10)
}

func TestRateLimitsAreSharedByProcesses(t *testing.T) {
	api := guardedAPI(t, config.Access{WithoutKey: config.RateLimit{PerMinute: new(3), PerDay: new(5)}})
	one, other := api.Anonymous(), api.Twin(t).Anonymous()
	for i, c := range []apitest.Client{one, other, one} {
		// Nobody has said that the peer is a proxy, so its header counts for nothing.
		reply := sendQuery(t, c, `{simulated}`, "X-Forwarded-For", fmt.Sprint("192.0.2.", i))
		require.Equal(t, fmt.Sprint(2-i), reply.header.Get("RateLimit-Remaining"))
		require.Equal(t, "3;w=60", reply.header.Get("RateLimit-Policy"))
	}
	reply := sendHTTP(t, other, http.MethodGet, api.Base+"/console/", nil)
	require.Equal(t, http.StatusTooManyRequests, reply.status)
	require.Equal(t, "45", reply.header.Get("Retry-After"))
	require.Contains(t, reply.body, `"RATE_LIMITED"`)
	require.Equal(t, http.StatusOK, sendHTTP(t, one, http.MethodGet, api.Base+"/healthz", nil).status)

	api.FakeClock.Advance(time.Minute)
	one.Expect(t, `{simulated}`, `{"simulated":false}`)
	other.Expect(t, `{simulated}`, `{"simulated":false}`)
	require.Equal(t, "RATE_LIMITED: over the limit of 5 requests a day", one.Refusal(t, `{simulated}`, nil))
	api.FakeClock.Advance(15 * time.Hour)
	one.Expect(t, `{simulated}`, `{"simulated":false}`)

	names, err := api.Redis.Keys(t.Context(), "*").Result()
	require.NoError(t, err)
	require.NotContains(t, strings.Join(names, " "), "127.0.0.1")
}

func TestForwardedAddressesCountBehindAProxy(t *testing.T) {
	api := guardedAPI(t, config.Access{TrustedProxies: []string{"127.0.0.1", "10.0.0.0/8"}, WithoutKey: config.RateLimit{PerMinute: new(1)}})
	for _, c := range []struct {
		forwarded string
		status    int
	}{
		{"192.0.2.1", 200}, {"192.0.2.2", 200}, {"192.0.2.9, 192.0.2.1, 10.1.1.1", 429}, {"::ffff:192.0.2.2", 429}, {"192.0.2.2:4711", 429},
		{"2001:db8:0:1::1", 200}, {"2001:db8:0:1:ffff::2", 429}, {"2001:db8:0:2::1", 200}, {"unknown", 200}, {"", 429},
	} {
		require.Equal(t, c.status, sendQuery(t, api.Anonymous(), `{simulated}`, "X-Forwarded-For", c.forwarded).status, c.forwarded)
	}
}

func TestSustainedOverrunsSuspendForADay(t *testing.T) {
	api := guardedAPI(t, config.Access{TrustedProxies: []string{}, WithoutKey: config.RateLimit{PerMinute: new(2)}})
	minutesOf := func(minutes, requests int) (last httpReply) {
		for range minutes {
			api.FakeClock.Advance(time.Minute)
			for range requests {
				last = sendQuery(t, api.Anonymous(), `{simulated}`)
			}
		}
		return last
	}
	require.Contains(t, minutesOf(12, 3).body, "RATE_LIMITED", "a caller who stops when told is never suspended")
	require.Contains(t, minutesOf(9, 4).body, "RATE_LIMITED")
	last := minutesOf(1, 4)
	require.Contains(t, last.body, "SUSPENDED")
	require.Equal(t, "86400", last.header.Get("Retry-After"))
	api.FakeClock.Advance(24*time.Hour - 2*time.Minute)
	require.Equal(t, http.StatusTooManyRequests, minutesOf(1, 1).status)
	require.Equal(t, http.StatusOK, minutesOf(1, 1).status)
}

func TestBulkCopyingSuspendsUntilTheOperatorLiftsIt(t *testing.T) {
	api := guardedAPI(t, config.Access{TrustedProxies: []string{}, WithoutKey: config.RateLimit{MegabytesPerDay: 1}})
	received := 0
	for range 100 {
		reply := sendQuery(t, api.Anonymous(), `{__schema{types{description fields{name description}}}}`)
		if reply.status != http.StatusOK {
			require.Contains(t, reply.body, "SUSPENDED")
			break
		}
		received += len(reply.body)
	}
	require.InDelta(t, 1.15e6, received, 0.15e6)
	lifted, err := api.Auth.Unsuspend(t.Context(), "127.0.0.1")
	require.NoError(t, err)
	require.True(t, lifted)
	require.Equal(t, http.StatusOK, sendQuery(t, api.Anonymous(), `{simulated}`).status)
}

func TestTwentyPanelsFitInAKeysDefault(t *testing.T) {
	api := guardedAPI(t, config.Access{})
	dashboard, allowed := api.WithScope(t, access.Read), 20*6*60*24
	for range 7 {
		for range 20 {
			require.Equal(t, http.StatusOK, sendQuery(t, dashboard, `{entities(first:100){nodes{name score{value}}}}`).status)
		}
		api.FakeClock.Advance(10 * time.Second)
	}
	// The rest of a day's requests, without the sockets.
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, dashboard.URL, http.NoBody)
	require.NoError(t, err)
	request.Header = dashboard.Header
	caller, _, err := api.Auth.Authenticate(request)
	require.NoError(t, err)
	for range allowed / 120 {
		api.FakeClock.Advance(time.Minute)
		_, err := caller.Charge(120)
		require.NoError(t, err)
	}
}

func TestCrossOriginCallsCompressionAndRequestIDs(t *testing.T) {
	api := guardedAPI(t, config.Access{CORSOrigins: []string{"https://app.example.com"}})
	for origin, want := range map[string]string{"https://app.example.com": "https://app.example.com", "https://other.example.com": ""} {
		reply := sendHTTP(t, api.Anonymous(), http.MethodOptions, api.URL, nil,
			"Origin", origin, "Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "authorization,content-type")
		require.Equal(t, want, reply.header.Get("Access-Control-Allow-Origin"))
	}
	reply := sendQuery(t, api.Anonymous(), `{__schema{types{name}}}`, "Accept-Encoding", "gzip")
	require.Equal(t, "gzip", reply.header.Get("Content-Encoding"))
	require.Len(t, reply.header.Get("X-Request-Id"), 16)
}

func TestUsageIsCountedInAggregate(t *testing.T) {
	api := guardedAPI(t, config.Access{})
	for range 2 {
		sendQuery(t, api.Anonymous(), `query Private{a:entities(filter:{tags:["private"]}){totalCount} b:entities{totalCount}
			c:search(text:" Tax  Forms"){totalCount} d:search(text:"me@example.com"){totalCount}}`,
			"User-Agent", "curl/8.5.0 private", "Referer", "https://private.example.co.uk/private?private")
		require.NoError(t, api.Usage.Flush(t.Context()))
	}
	api.Expect(t, `{usage{dimension value count}}`, `{"usage":[
		{"dimension":"CLIENT","value":"curl","count":2},
		{"dimension":"EMPTY_SEARCH","value":"(other)","count":2}, {"dimension":"EMPTY_SEARCH","value":"tax forms","count":2},
		{"dimension":"FILTER","value":"tags","count":2},
		{"dimension":"OPERATION","value":"entities","count":2}, {"dimension":"OPERATION","value":"search","count":2},
		{"dimension":"REFERRER","value":"example.co.uk","count":2},
		{"dimension":"ROUTE","value":"/graphql","count":2}]}`)
}
