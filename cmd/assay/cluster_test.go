package main

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	chdriver "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assay/internal/store/analyst"
	"assay/internal/store/clickhouse"
	"assay/internal/testkit/testenv"
)

// site is one installation: a program and an API process for each of its ClickHouse hosts.
type site struct {
	programs []*program
	apis     []*serving
	key      string
}

// newSite pushes the world through its API processes in turn, and then starts a worker beside each.
func newSite(t *testing.T, world clusterWorld, programs ...*program) *site {
	s := &site{programs: programs, key: programs[0].key("admin")}
	programs[0].run("rebuild") // an API process waits for the first figures
	for _, p := range programs {
		s.apis = append(s.apis, p.serve("serve", "--role", "api"))
	}
	for i, b := range world.batches() {
		s.apis[i%len(s.apis)].push(t, s.key, b.kind, b.rows)
	}
	programs[len(programs)-1].run("rebuild") // which also completes the score history
	for _, p := range programs {
		worker := p.command("serve", "--role", "worker", "--listen", "127.0.0.1:0")
		require.NoError(t, worker.Start())
		t.Cleanup(func() { _ = worker.Wait() })
	}
	return s
}

func programOnShard(t *testing.T, cluster *testenv.Cluster, shard int, redisURL string) *program {
	p := newProgram(t)
	p.env = append(p.env, "ASSAY_CLICKHOUSE="+cluster.Host(shard).ClickHouseDSN, "ASSAY_CLICKHOUSE_HTTP="+cluster.Host(shard).ClickHouseHTTP,
		"ASSAY_CLICKHOUSE_CLUSTER="+testenv.ClusterName, "ASSAY_REDIS="+redisURL)
	return p
}

// comparison is a cluster, and one node with the same facts.
type comparison struct {
	world        clusterWorld
	cluster      *testenv.Cluster
	sharded, one *site
}

func TestAClusterAnswersAsOneNodeDoes(t *testing.T) {
	c := comparison{world: clusterWorld{time.Now().UTC().Truncate(time.Hour)}, cluster: testenv.NewCluster(t, clickhouse.AnalystViews()...)}
	redisURL := testenv.RedisURL(t)
	c.sharded = newSite(t, c.world, programOnShard(t, c.cluster, 0, redisURL), programOnShard(t, c.cluster, 1, redisURL))
	c.one = newSite(t, c.world, newProgramOnSharedServers(t))

	t.Run("each shard holds part", c.eachShardHoldsPart)
	t.Run("the API", c.sameAnswers)
	t.Run("reports and exports", c.sameFiles)
	t.Run("the analyst's views", c.sameViews)
	t.Run("commands", c.commands)
	t.Run("backup and restore", c.backupAndRestore)
	t.Run("a shard down", c.shardDown)
}

func (c comparison) eachShardHoldsPart(t *testing.T) {
	for shard := range 2 {
		conn := connect(t, c.cluster.DSN(t, shard, "assay_shard"))
		for _, from := range []string{
			"listing_facts", "reading_facts", "benchmark_facts", "probe_facts", "correction_facts", "evidence_facts", "derived_scores", "recorded_scores",
			"alias_facts WHERE sipHash64(target) % 2 != entity_hash % 2", // aliases of an id on the other shard
		} {
			var own, others uint64
			sql := fmt.Sprintf(`SELECT countIf(entity_hash %% 2 = %d), countIf(entity_hash %% 2 != %[1]d) FROM %s`, shard, from)
			require.NoError(t, conn.QueryRow(t.Context(), sql).Scan(&own, &others))
			require.NotZero(t, own, from)
			require.Zero(t, others, from)
		}
	}
}

// agree waits until two answers are the same, since each installation publishes in its own time.
func agree(t *testing.T, what string, one, sharded func() string) {
	t.Helper()
	want, got := one(), sharded()
	for deadline := time.Now().Add(patience / 4); want != got && time.Now().Before(deadline); want, got = one(), sharded() {
		time.Sleep(200 * time.Millisecond)
	}
	assert.Equal(t, want, got, what)
}

func (c comparison) agreeOn(t *testing.T, questions ...string) {
	t.Helper()
	for _, question := range questions {
		answer := func(api *serving, key string) func() string {
			return func() string {
				reply := api.WithKey(key).Ask(t, question, nil)
				require.Empty(t, reply.Errors, question)
				lines := strings.NewReplacer("},{", "}\n{", "[{", "[\n{", "}]", "}\n]").Replace(string(reply.Data))
				if question == feedQuestion {
					return sortedLines(lines)
				}
				return lines
			}
		}
		for _, api := range c.sharded.apis {
			agree(t, question, answer(c.one.apis[0], c.one.key), answer(api, c.sharded.key))
		}
	}
}

func (c comparison) sameAnswers(t *testing.T) {
	// So that two empty answers cannot agree.
	c.one.apis[0].await(t, `{entities {totalCount} changes(first: 1) {hasMore}}`,
		fmt.Sprintf(`{"entities":{"totalCount":%d},"changes":{"hasMore":true}}`, 3*clusterIDs))
	c.agreeOn(t, c.world.questions()...)
}

func sortedLines(text string) string {
	lines := strings.Split(text, "\n")
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func (c comparison) sameFiles(t *testing.T) {
	report := func(s *site) func() string {
		return func() string { return sortedLines(s.programs[0].run("report", "latest", "--format", "csv")) }
	}
	agree(t, "the report", report(c.one), report(c.sharded))
	for _, path := range []string{"entities.csv", "signals.csv", "signals.csv?entity=app:a1", "probes.csv", "evidence.csv"} {
		export := func(api *serving) func() string {
			return func() string {
				status, text := api.get(t, "/export/"+path)
				require.Equal(t, http.StatusOK, status, text)
				require.Greater(t, strings.Count(text, "\n"), 5, path)
				return sortedLines(text)
			}
		}
		agree(t, path, export(c.one.apis[0]), export(c.sharded.apis[1]))
	}
}

func (c comparison) analystLogin(shard int) analyst.Login {
	host := c.cluster.Host(shard)
	return analyst.Login{URL: host.ClickHouseHTTP, Database: "assay", User: host.AnalystUser, Password: host.AnalystPassword}
}

func (c comparison) sameViews(t *testing.T) {
	dsn, err := chdriver.ParseDSN(c.one.programs[0].setting("ASSAY_CLICKHOUSE"))
	require.NoError(t, err)
	single := analyst.Login{URL: testenv.ClickHouseHTTP(t), Database: dsn.Auth.Database, User: dsn.Auth.Username, Password: dsn.Auth.Password}
	for i, sql := range c.world.analystQueries() {
		rows := func(login analyst.Login) func() string {
			return func() string {
				var out strings.Builder
				require.NoError(t, login.Run(t.Context(), analyst.Query{SQL: sql, Format: "TabSeparated"}, &out), sql)
				require.NotEmpty(t, out.String(), sql)
				return sortedLines(out.String())
			}
		}
		agree(t, sql, rows(single), rows(c.analystLogin(i%2)))
	}
	err = c.analystLogin(0).Run(t.Context(), analyst.Query{SQL: `SELECT * FROM assay_shard.scores`, Format: "CSV"}, new(strings.Builder))
	require.ErrorContains(t, err, "ACCESS_DENIED", "one shard's part is not for analysts")
}

func (c comparison) commands(t *testing.T) {
	p := c.sharded.programs[1]
	require.Regexp(t, `ok +cluster +pair has 2 shards on 2 hosts`, p.run("doctor"))
	require.Equal(t, fmt.Sprintln(3*clusterIDs), p.run("sql", "SELECT count() FROM entities"))
	require.Contains(t, p.run("analyst", "grants", "--analyst-password", "secret"), "GRANT SELECT ON `assay`.scores")
	require.Contains(t, p.fail("keys", "list", "--clickhouse-cluster="), "name the cluster with --clickhouse-cluster")
	require.Contains(t, newProgram(t).fail("keys", "list", "--clickhouse-cluster", "pair"), "needs --clickhouse")
}

func (c comparison) backupAndRestore(t *testing.T) {
	running := c.sharded.programs[1]
	require.Regexp(t, `^backed up to all-shard-1.tar on 127.0.0.1:\d+, all-shard-2.tar on 127.0.0.1:\d+\n$`, running.run("backup", "all.tar"))

	restored := programOnShard(t, c.cluster, 0, testenv.RedisURL(t))
	restored.env = append(restored.env, "ASSAY_CLICKHOUSE="+c.cluster.DSN(t, 0, "restored"))
	restored.run("restore", "all.tar")
	const figures = `SELECT count(), sum(passed), sum(failed), (SELECT count() FROM entities), (SELECT count() FROM scores) FROM windows`
	require.Equal(t, running.run("sql", figures), restored.run("sql", figures))
}

func (c comparison) shardDown(t *testing.T) {
	api, questions := c.sharded.apis[0], c.world.questions()
	figures := func() string { return string(api.WithKey(c.sharded.key).Ask(t, windowCounts, nil).Data) }
	before := figures()
	c.cluster.Kill(t, 1)

	// The shard that is up may store its part of these at every try.
	late, pushed := c.world.probes(1), make(chan string, 1)
	go func() {
		status, reply := post(t, api.base+"/ingest/probes", c.sharded.key, strings.NewReader(late))
		pushed <- fmt.Sprint(status, " ", reply)
	}()
	c.one.apis[0].push(t, c.one.key, "probes", late)
	for _, question := range []string{`{checkSeries {points {passed}}}`, fmt.Sprintf(`{entities(asOf: %q) {totalCount}}`, c.world.ago(33))} {
		require.Contains(t, api.Refusal(t, question, nil), "UNAVAILABLE")
	}
	status, text := api.get(t, "/export/probes.csv")
	require.GreaterOrEqual(t, status, http.StatusInternalServerError, text)
	require.Error(t, c.analystLogin(0).Run(t.Context(), analyst.Query{SQL: `SELECT count() FROM probes`, Format: "CSV"}, new(strings.Builder)))
	found, _, err := c.sharded.programs[0].try("doctor")
	require.Error(t, err)
	require.Regexp(t, `FAIL +clickhouse +shard 2 at 127.0.0.1`, found)
	api.awaitMetric(t, "assay_clickhouse_up 0")
	waitFor(t, "the figures' age to show", func() bool {
		var reply struct{ Status struct{ DataAgeSeconds int } }
		api.Query(t, `{status {dataAgeSeconds}}`, nil, &reply)
		return reply.Status.DataAgeSeconds >= 3
	})
	require.Equal(t, before, figures())
	require.Empty(t, pushed, "a push is not answered while part of it cannot be stored")

	c.cluster.Start(t, 1)
	require.Contains(t, <-pushed, "200 ")
	waitFor(t, "new figures", func() bool { return figures() != before })
	c.agreeOn(t, windowCounts, questions[0], questions[3])
}

const windowCounts = `{entities(filter: {kinds: [X402_SERVICE]}) {nodes {id availability {passed failed}}}}`
