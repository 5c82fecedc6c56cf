package main

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestARestoreKeepsRevocationsAndOptOuts(t *testing.T) {
	t.Parallel()
	p := newProgramOnSharedServers(t)
	dsn := p.setting("ASSAY_CLICKHOUSE")
	older, newer := path.Base(dsn)+"-older.tar", path.Base(dsn)+"-newer.tar"
	optOut := func(host string, reversed bool) {
		require.NoError(t, connect(t, dsn).Exec(t.Context(), `INSERT INTO opt_out_events (host, at, reversed) VALUES (?, now64(3), ?)`, host, reversed))
	}
	kept, leaked := p.key("read"), p.key("admin")
	optOut("always.example.com", false)
	optOut("back.example.com", false)
	p.run("backup", older)
	later := p.key("admin")
	p.run("backup", newer)
	p.run("keys", "revoke", leaked)
	p.run("keys", "revoke", later)
	optOut("later.example.com", false)
	optOut("back.example.com", true)

	// The second has a key that the first never knew.
	p.run("restore", older, "--replace")
	p.run("restore", newer, "--replace")
	s := p.serve("serve")
	s.WithKey(kept).Expect(t, `{optOuts{host}}`, `{"optOuts":[{"host":"always.example.com"},{"host":"later.example.com"}]}`)
	for _, key := range []string{leaked, later} {
		require.Contains(t, s.WithKey(key).Refusal(t, `{simulated}`, nil), "UNAUTHENTICATED")
	}
	require.Equal(t, "4\n", p.run("sql", "SELECT count() FROM opt_out_events"))
}

func TestABackupRestoresUnderAnyDatabaseName(t *testing.T) {
	t.Parallel()
	from, to := newProgramOnSharedServers(t), newProgramOnSharedServers(t)
	dsn := from.setting("ASSAY_CLICKHOUSE")
	name := path.Base(dsn)
	from.run("import", "probes", from.file("probes.csv", someProbes()))
	from.run("backup", name+".tar")
	// As backups up to schema 14 were made.
	require.NoError(t, connect(t, dsn).Exec(t.Context(), fmt.Sprintf(`BACKUP DATABASE %s TO File('%[1]s-named.tar')`, name)))
	require.NoError(t, connect(t, dsn).Exec(t.Context(), `TRUNCATE TABLE probe_facts`))

	const counts = `SELECT passed, failed FROM windows UNION ALL SELECT passed, failed FROM windows_as_of(t = now())`
	to.run("restore", name+".tar")
	require.Equal(t, "1\t1\n1\t1\n", to.run("sql", counts))
	require.Contains(t, to.fail("restore", name+"-named.tar", "--replace"), "--from-database")
	to.run("restore", name+"-named.tar", "--replace", "--from-database", name)
	require.Equal(t, "1\t1\n1\t1\n", to.run("sql", counts))

	folder := strings.TrimSpace(to.run("sql", "SELECT path FROM system.disks WHERE name = 'default'"))
	found, err := databaseInBackup(filepath.Join(folder, "..", "backups", name+"-named.tar"))
	require.NoError(t, err)
	require.Equal(t, name, found, "the embedded engine's restore reads the name itself")
}
