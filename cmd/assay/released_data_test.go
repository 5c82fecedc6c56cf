package main

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"testing"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"assay/internal/platform/embedded"
	"assay/internal/store/clickhouse"
)

// releasedDir holds what release 6b5bdbc wrote and answered. Its make.py says how.
// The two models' scores in the first answer are those of score/2, which holds for past moments too.
const releasedDir = "testdata/released/"

type releasedAnswers struct {
	Key     string
	GraphQL []struct {
		Query string
		Data  json.RawMessage
	}
	Tables []struct {
		Name, Columns, SHA256 string
		Rows                  uint64
	}
}

func TestReleasedDataDirectoryOpensWhole(t *testing.T) {
	t.Parallel()
	p := newProgram(t)
	output, err := exec.CommandContext(t.Context(), "tar", "-xzf", releasedDir+"data.tar.gz", "-C", p.dir).CombinedOutput()
	require.NoError(t, err, string(output))
	expectReleasedAnswers(t, p, "sql", "SELECT 1")
}

func TestReleasedBackupRestoresWhole(t *testing.T) {
	t.Parallel()
	packed, err := os.Open(releasedDir + "backup.tar.gz")
	require.NoError(t, err)
	defer func() { _ = packed.Close() }()
	unpacked, err := gzip.NewReader(packed)
	require.NoError(t, err)
	backup, err := io.ReadAll(unpacked)
	require.NoError(t, err)
	p := newProgram(t)
	expectReleasedAnswers(t, p, "restore", p.file("backup.tar", string(backup)))
}

// expectReleasedAnswers runs the command that opens the data. The tables are compared before a server adds to them.
func expectReleasedAnswers(t *testing.T, p *program, open ...string) {
	text, err := os.ReadFile(releasedDir + "answers.json")
	require.NoError(t, err)
	var want releasedAnswers
	require.NoError(t, json.Unmarshal(text, &want))
	require.NotEmpty(t, want.Tables)
	require.NotEmpty(t, want.GraphQL)

	servers, err := embedded.Attach(t.Context(), embedded.Options{Dir: p.dir, ClickHouse: true, AnalystViews: clickhouse.AnalystViews(), Log: zerolog.Nop()})
	require.NoError(t, err)
	defer servers.Close()
	p.run(open...)
	conn := connect(t, servers.ClickHouseDSN)
	for _, table := range want.Tables {
		var (
			rows uint64
			hash string
		)
		err := conn.QueryRow(t.Context(), `SELECT count(), lower(hex(SHA256(arrayStringConcat(arraySort(groupArray(row)), '\n'))))
			FROM (SELECT toString(tuple(`+table.Columns+`)) AS row FROM `+table.Name+`)`).Scan(&rows, &hash)
		require.NoError(t, err, table.Name)
		require.Equal(t, table.Rows, rows, table.Name)
		require.Equal(t, table.SHA256, hash, table.Name)
	}

	s := p.serve("serve", "--role", "api")
	for _, answer := range want.GraphQL {
		s.WithKey(want.Key).Expect(t, answer.Query, string(answer.Data))
	}
	s.stop(t)

	// What the release published stays as it is, and its score history gives way to the present method's.
	p.run("rebuild")
	require.Contains(t, p.run("report", "2026-W52"), "with score/1")
	require.Equal(t, "score/1\t1\n", p.run("sql", "SELECT DISTINCT method_version, revision FROM index_members WHERE at < '2026-12-22' AND at > '2026-12-21'"))
	require.Equal(t, "score/2\n", p.run("sql", "SELECT DISTINCT method_version FROM score_history"))
}
