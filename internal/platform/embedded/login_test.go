package embedded

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func requireRedisPassword(t *testing.T, servers *Servers) {
	t.Helper()
	address, err := url.Parse(servers.RedisURL)
	require.NoError(t, err)
	require.ErrorContains(t, redisAt(t, "redis://"+address.Host).Get(t.Context(), "key").Err(), "NOAUTH")
}

func httpStatus(t *testing.T, servers *Servers, user, password string) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, servers.ClickHouseHTTP+"/?database=system&query=SELECT+1", nil)
	require.NoError(t, err)
	request.Close = true
	if user != "" {
		request.SetBasicAuth(user, password)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return response.StatusCode
}

func TestNobodyGetsInWithoutAPasswordAndTryingHarmsNothing(t *testing.T) {
	dir := newDir(t)
	servers := attach(t, both(dir))
	a, err := readAccess(dir)
	require.NoError(t, err)
	engine := pidOf(t, dir, clickHouseName)

	for _, user := range []string{"", "default", ApplicationUser, analystUser, "stranger"} {
		for _, password := range []string{"", "wrong"} {
			var refusal *clickhouse.Exception
			require.ErrorAs(t, execute(loginAs(t, servers.ClickHouseDSN, user, password), "SELECT 1"), &refusal, "%q, %q", user, password)
			require.NotEqual(t, http.StatusOK, httpStatus(t, servers, user, password), "%q, %q", user, password)
		}
	}
	requireRedisPassword(t, servers)
	for _, sent := range []string{"", "\x00", "GET / HTTP/1.0\r\n\r\n"} {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", loopback(a.TCPPort))
		require.NoError(t, err)
		_, err = conn.Write([]byte(sent))
		require.NoError(t, err)
		require.NoError(t, conn.(*net.TCPConn).SetLinger(0)) // closing then resets
		require.NoError(t, conn.Close())
	}

	time.Sleep(2 * watchEvery) // long enough for an abort to show
	require.NoError(t, execute(servers.ClickHouseDSN, "SELECT 1"))
	require.Equal(t, http.StatusOK, httpStatus(t, servers, ApplicationUser, a.Password))
	require.Equal(t, engine, pidOf(t, dir, clickHouseName))
	for _, secrets := range []string{accessFile(dir), filepath.Join(dir, "run", "users.xml")} {
		info, err := os.Stat(secrets)
		require.NoError(t, err)
		require.Equal(t, os.FileMode(0o600), info.Mode().Perm())
	}
}

func TestTheAnalystOnlyReadsItsViews(t *testing.T) {
	const readOnly, prohibited, constraintViolated, accessDenied = 164, 392, 452, 497
	servers := attach(t, Options{Dir: newDir(t), ClickHouse: true, AnalystViews: []string{"shown"}})
	storeNote(t, servers.ClickHouseDSN)
	require.NoError(t, execute(servers.ClickHouseDSN, "CREATE VIEW assay.shown SQL SECURITY DEFINER AS SELECT text FROM assay.notes"))
	analyst := loginAs(t, servers.ClickHouseDSN, servers.AnalystUser, servers.AnalystPassword)
	require.Equal(t, "kept", selectText(t, analyst, "SELECT text FROM shown SETTINGS max_execution_time = 5"))
	require.Equal(t, "4000000000", selectText(t, analyst, "SELECT toString(getSetting('max_memory_usage_for_user'))"))

	var requests atomic.Int64
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer site.Close()
	file := filepath.Join(t.TempDir(), "private.txt")
	require.NoError(t, os.WriteFile(file, []byte("the file's text"), 0o600))

	for _, statement := range []string{
		"INSERT INTO assay.notes SELECT 'new'",
		"ALTER TABLE assay.notes DELETE WHERE 1",
		"DROP VIEW assay.shown",
		"CREATE TABLE assay.mine (n UInt8) ENGINE = Memory",
		"SYSTEM STOP LISTEN HTTP",
		fmt.Sprintf("SELECT * FROM file('%s', LineAsString)", file),
		fmt.Sprintf("INSERT INTO FUNCTION file('%s', LineAsString) SELECT 'new'", file),
		fmt.Sprintf("SELECT * FROM url('%s', LineAsString)", site.URL),
		fmt.Sprintf("DESCRIBE url('%s', CSV)", site.URL),
		"SELECT * FROM assay.notes",
		"SELECT * FROM system.processes",
		"SELECT * FROM system.users",
		"SET readonly = 0",
		"SET allow_ddl = 1",
		"SET max_execution_time = 0",
		"SELECT 1 SETTINGS max_execution_time = 61",
		"SELECT 1 SETTINGS timeout_overflow_mode = 'break'",
		"SELECT 1 SETTINGS max_memory_usage = 0",
		"SELECT 1 SETTINGS max_memory_usage_for_user = 0",
		"SELECT 1 SETTINGS max_concurrent_queries_for_user = 0",
	} {
		var refusal *clickhouse.Exception
		if assert.ErrorAs(t, execute(analyst, statement), &refusal, statement) {
			assert.Contains(t, []int32{readOnly, prohibited, constraintViolated, accessDenied}, refusal.Code, "%s: %v", statement, refusal)
		}
	}
	require.Zero(t, requests.Load())

	// Each form raises an error that quotes the file, if it can read it.
	for _, form := range []string{
		"SELECT toUInt8(file('%s'))",
		"SELECT toUInt8(FILE('%s'))",
		"SELECT toUInt8(file('%s', 'else'))",
		"SELECT toUInt8(file('%s')) SETTINGS enable_analyzer = 0",
		"SELECT * APPLY file APPLY toUInt8 FROM (SELECT '%s' AS path)",
		"SELECT * APPLY file APPLY toUInt8 FROM (SELECT '%s' AS path) SETTINGS enable_analyzer = 0",
		"SELECT toUInt8(arrayMap(file, ['%s'])[1])",
		"SELECT * FROM numbers(toUInt8(file('%s')))",
		"SELECT * FROM values('n UInt8', toUInt8(file('%s')))",
		"SELECT * FROM format(Values, 'n UInt8', $$(toUInt8(file('%s')))$$)",
		"SELECT 1 FROM shown SETTINGS additional_result_filter = $$toUInt8(file('%s'))$$",
		"SELECT 1 FROM shown SETTINGS additional_table_filters = {'shown': $$toUInt8(file('%s'))$$}",
	} {
		if err := execute(analyst, fmt.Sprintf(form, file)); assert.Error(t, err, form) {
			assert.NotContains(t, err.Error(), "the file's text", form)
		}
	}

	// ClickHouse lets "= DEFAULT" past its constraints, so the grants alone must hold.
	require.ErrorContains(t, execute(analyst, "SET readonly = DEFAULT", "INSERT INTO assay.notes SELECT 'new'"), "code: 497")
}
