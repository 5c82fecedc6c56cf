package requests

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
)

// copyReadings lays them out for look-ups alone: in Assay's own table, each week costs one more read for each entity.
var copyReadings = []string{
	`CREATE OR REPLACE TABLE copied_readings ENGINE = MergeTree ORDER BY (signal, entity_hash, at)
		SETTINGS index_granularity = 256, min_compress_block_size = 4096, min_bytes_for_wide_part = 0
		AS SELECT signal, entity_hash, at, value FROM reading_facts`,
	`OPTIMIZE TABLE copied_readings FINAL`,
}

// sparklineQuery reads by the table's key, on one thread since other requests want the other cores, and with the settings that made it fastest.
// It spares itself FINAL and corrections, and is told which 25 entities are the best. Picking each day's last reading in SQL would double its time.
const sparklineQuery = `
	SELECT entity_hash, at, value FROM copied_readings
	WHERE entity_hash IN (%s) AND signal = '` + sparkOf + `' AND at >= '%s'
	SETTINGS max_threads = 1, use_uncompressed_cache = 1, use_query_condition_cache = 0, optimize_move_to_prewhere = 0,
		local_filesystem_read_method = 'pread', send_profile_events = 0, query_profiler_real_time_period_ns = 0, query_profiler_cpu_time_period_ns = 0`

type sparkReply struct {
	Data struct {
		Entities struct {
			Nodes []sparkNode `json:"nodes"`
		} `json:"entities"`
	} `json:"data"`
}

type sparkNode struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Series [sparkDays]struct {
		Start string   `json:"start"`
		Value *float64 `json:"value"`
	} `json:"signalSeries"`
}

// PerRequest is the baseline for Sparklines: a bare handler that asks ClickHouse once for each request.
type PerRequest struct {
	URL string

	server *httptest.Server
	conn   clickhouse.Conn
	query  string
	first  time.Time   // the first day
	nodes  []sparkNode // without values
	places map[uint64]int
}

// ServePerRequest serves the reply that the API at baseURL gives to Sparklines now, from the database at dsn,
// whose readings it first copies.
func ServePerRequest(ctx context.Context, baseURL, dsn string) (*PerRequest, error) {
	options, err := clickhouse.ParseDSN(dsn)
	if err != nil {
		return nil, err
	}
	options.MaxOpenConns, options.MaxIdleConns = Connections, Connections
	p := &PerRequest{places: map[uint64]int{}}
	if p.conn, err = clickhouse.Open(options); err != nil {
		return nil, err
	}
	if err := p.prepare(ctx, baseURL); err != nil {
		_ = p.conn.Close()
		return nil, err
	}
	p.server = httptest.NewServer(http.HandlerFunc(p.answer))
	p.URL = p.server.URL
	return p, nil
}

// Close stops the server, and drops the copy.
func (p *PerRequest) Close() {
	p.server.Close()
	_ = p.conn.Exec(context.Background(), `DROP TABLE copied_readings SYNC`) // one left behind is replaced
	_ = p.conn.Close()
}

func (p *PerRequest) prepare(ctx context.Context, baseURL string) error {
	text, err := post(ctx, baseURL, opening(sparklines)+"}}")
	if err != nil {
		return err
	}
	var reply sparkReply
	if err := json.Unmarshal(text, &reply); err != nil {
		return err
	}
	if p.nodes = reply.Data.Entities.Nodes; len(p.nodes) != top {
		return fmt.Errorf("the API lists %d applications, not %d", len(p.nodes), top)
	}
	for _, statement := range copyReadings {
		if err := p.conn.Exec(ctx, statement); err != nil {
			return err
		}
	}
	var hashes []string
	for i := range p.nodes {
		var hash uint64
		if err := p.conn.QueryRow(ctx, "SELECT sipHash64(?)", p.nodes[i].ID).Scan(&hash); err != nil {
			return err
		}
		p.places[hash], hashes = i, append(hashes, strconv.FormatUint(hash, 10))
		for day := range sparkDays {
			p.nodes[i].Series[day].Value = nil
		}
	}
	p.first, err = time.Parse(time.RFC3339, p.nodes[0].Series[0].Start)
	p.query = fmt.Sprintf(sparklineQuery, strings.Join(hashes, ","), p.first.Format(time.DateOnly))
	return err
}

func (p *PerRequest) answer(w http.ResponseWriter, r *http.Request) {
	var reply sparkReply
	var err error
	if reply.Data.Entities.Nodes, err = p.read(r.Context()); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	_ = json.NewEncoder(w).Encode(reply) // it fails only when the caller has gone
}

func (p *PerRequest) read(ctx context.Context) ([]sparkNode, error) {
	rows, err := p.conn.Query(ctx, p.query)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	nodes := append([]sparkNode(nil), p.nodes...)
	for rows.Next() {
		var hash uint64
		var at time.Time
		var value float64
		if err := rows.Scan(&hash, &at, &value); err != nil {
			return nil, err
		}
		if day := at.Sub(p.first) / (24 * time.Hour); day < sparkDays { // a day's rows come in order, so its last stands
			nodes[p.places[hash]].Series[day].Value = &value
		}
	}
	return nodes, rows.Err()
}
