package analyst_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/stretchr/testify/require"

	"assay/internal/figures/derive"
	"assay/internal/figures/refresh"
	"assay/internal/store"
	"assay/internal/store/analyst"
	"assay/internal/testkit/storetest"
	"assay/internal/testkit/testenv"
)

const day = 24 * time.Hour

// world is a database under the real clock, which is the one that SQL's now() reads.
type world struct {
	t         *testing.T
	store     *store.Store
	refresher *refresh.Refresher
	login     analyst.Login
	now       time.Time
}

func newWorld(t *testing.T) world {
	address := testenv.ClickHouseDSN(t)
	s := storetest.Open(t, address)
	dsn, err := url.Parse(address)
	require.NoError(t, err)
	password, _ := dsn.User.Password()
	return world{
		t: t, store: s, refresher: refresh.NewRefresher(derive.Deriver{Store: s}, clockwork.NewRealClock()), now: time.Now().UTC().Truncate(time.Second),
		login: analyst.Login{URL: testenv.ClickHouseHTTP(t), Database: s.DB.Database(), User: dsn.User.Username(), Password: password},
	}
}

func (w world) daysAgo(n int) time.Time { return w.now.AddDate(0, 0, -n) }

func (w world) refresh() {
	storetest.Settle(w.t, w.store)
	require.NoError(w.t, w.refresher.Refresh(w.t.Context()))
}

// rows gives a result with spaces between its values.
func (w world) rows(sql string) ([]string, error) {
	var out strings.Builder
	err := w.login.Run(w.t.Context(), analyst.Query{SQL: sql, Format: "TSVRaw"}, &out)
	return strings.FieldsFunc(strings.NewReplacer("\t", " ", `\N`, "NULL").Replace(out.String()), func(r rune) bool { return r == '\n' }), err
}
