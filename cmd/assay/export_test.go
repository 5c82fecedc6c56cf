package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryExportImportsAgain(t *testing.T) {
	t.Parallel()
	p := newProgramOnSharedServers(t)
	p.run("import", "signals", p.file("s.csv", "entity,signal,value,at\napp:a,github_stars,1.234,2026-01-31T10:00:00.123Z\napp:a,hf_likes,1e21,2026-01-31"))
	p.run("import", "probes", p.file("p.csv", "entity,at,passed,status,latency_ms,verb,protocols,location,reason\n"+
		"service:s,2026-01-31,true,402,0,POST,3,-eu,=ok\nservice:s,2026-02-01,false,,,,,,"))
	p.run("import", "entities", p.file("e.jsonl", `{"entity":"app:a","name":"=1+1","description":"'@x \"y\",\nz","tags":["-t","a|b"],"status":"deprecated"}
		{"entity":"app:b","name":"'tis","version":"1.10","tags":["+x","y"],"url":"https://b.example"}
		{"entity":"x402:https://a.example/`+strings.Repeat("x", 400)+`"}`))
	p.run("import", "mcp-registry", "--at=2026-01-31", p.file("m.json", `[{"server":{"name":"a.b/c","version":"-1","title":"Two\nlines"}}]`))
	p.run("import", "x402-list", "--at=2026-01-31", p.file("x.json", `[{"resource":"monopoly://game/1"}]`))
	p.run("import", "evidence", p.file("v.csv", "entity,at,type,origin,source_url,claim,sample\napp:a,2026-01-31,vendor_reported,external,https://a.example,=fast,3 runs"))

	exported := func(p *program, table string) []string {
		rows := strings.Split(strings.TrimSpace(p.run("export", table, "--format", "jsonl")), "\n")
		for i := range rows {
			rows[i], _, _ = strings.Cut(rows[i], `,"provider"`) // what follows in entities is computed
		}
		slices.Sort(rows)
		return rows
	}
	tables, want := []string{"signals", "probes", "evidence", "entities"}, map[string][]string{}
	for _, table := range tables {
		want[table] = exported(p, table)
	}
	for _, format := range []string{"csv", "jsonl", "parquet"} {
		fresh := newProgramOnSharedServers(t)
		for _, table := range tables {
			file := p.file(table+"."+format, p.run("export", table, "--format", format))
			fresh.run("import", table, file)
			require.Equal(t, want[table], exported(fresh, table), file)
		}
	}
}

func TestCorrectionsAreShownAndDeletedEntitiesAreNot(t *testing.T) {
	t.Parallel()
	p := newProgramOnSharedServers(t)
	at := wholeHoursAgo(2)
	p.run("import", "signals", "--at", at, p.file("s.csv", "entity,signal,value\napp:a,github_stars,10\napp:gone,github_stars,1\napp:former,github_stars,2"))
	p.run("import", "entities", "--at", at, p.file("e.csv", "entity,name,description,status\napp:a,Old,About,\napp:gone,,,deleted"))
	p.run("import", "aliases", "--at", at, p.file("a.csv", "entity,target\napp:former,app:gone"))
	p.run("import", "entities", p.file("t.csv", "entity,tags\napp:gone,x"))
	key := p.key("admin")
	s := p.serve("serve")
	admin := s.WithKey(key)
	accept := func(action, kind, cells string) string {
		var filed struct{ ReportCorrection struct{ ID string } }
		admin.Query(t, fmt.Sprintf(`mutation {reportCorrection(entity: "app:a", message: "m", remedy: {action: %s, kind: %q, cells: [%s]}) {id}}`, action, kind, cells), nil, &filed)
		return fmt.Sprint(admin.Ask(t, fmt.Sprintf(`mutation {acceptCorrection(id: %q, reason: "r") {state}}`, filed.ReportCorrection.ID), nil).Errors)
	}
	s.await(t, `{entity(id: "app:a") {name}}`, `{"entity":{"name":"Old"}}`)
	compact := strings.NewReplacer(" ", "", "\n", "", "\t", "").Replace
	stars := fmt.Sprintf(`{column: "signal", value: "github_stars"}, {column: "at", value: %q}`, at)
	require.Contains(t, accept("ADD", "entities", `{column: "nme", value: "New"}`), `entities has no column "nme"`)
	require.Equal(t, "[]", accept("ADD", "entities", `{column: "name", value: "New"}`))
	require.Equal(t, "[]", accept("REPLACE", "signals", stars+`, {column: "value", value: "20"}`))
	require.Equal(t, "[]", accept("RETRACT", "signals", stars))
	s.await(t, `{entity(id: "app:a") {name description corrections {added changes {column old new}}}}`, compact(`{"entity": {"name": "New", "description": "About", "corrections": [
		{"added": false, "changes": [{"column": "value", "old": "20", "new": null}]},
		{"added": false, "changes": [{"column": "value", "old": "10", "new": "20"}]},
		{"added": true, "changes": [{"column": "name", "old": "Old", "new": "New"}]}]}}`))
	_, page := s.get(t, "/entity?id=app:a")
	require.Contains(t, page, "was <del><bdi>Old</bdi></del>, and is now <ins><bdi>New</bdi></ins>")

	_, public := s.get(t, "/export/signals.csv")
	require.Equal(t, "\"entity\",\"signal\",\"value\",\"at\",\"corrected\"\n", public)
	require.Equal(t, 3, strings.Count(p.run("export", "signals"), "\n"), "the operator has them all")
}
