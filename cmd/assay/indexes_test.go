package main

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRebuildMendsARebalanceOfHalfAnImport(t *testing.T) {
	t.Parallel()
	p := newProgramOnSharedServers(t)
	importStars := func(name string, stars int) {
		p.run("import", "signals", p.file(name+".csv", fmt.Sprintf("entity,signal,value,at\napp:%s,github_stars,%d,%s\n", name, stars, wholeHoursAgo(20*24))))
	}
	const members = `SELECT DISTINCT entity, revision FROM index_members WHERE index_id = 'TAPE-100' ORDER BY entity`
	importStars("a", 10)
	p.run("sync", "indexes")
	importStars("b", 20)
	require.Equal(t, "app:a\t1\n", p.run("sql", members))
	p.run("rebuild")
	require.Equal(t, "app:a\t2\napp:b\t2\n", p.run("sql", members))
}
