package files

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"assay/ingest/files/records"
	"assay/internal/domain/fact"
	"assay/internal/store"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
	"assay/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var (
	importTime = time.Date(2026, time.June, 17, 12, 0, 0, 0, time.UTC)
	savedTime  = importTime.Add(-time.Hour)
	january31  = time.Date(2026, time.January, 31, 0, 0, 0, 0, time.UTC)
)

func importText(t *testing.T, st *store.Store, kind, text string, options Options) Summary {
	t.Helper()
	options.Now = importTime
	summary, err := Import(t.Context(), st, kind, Input{Name: "f", Content: strings.NewReader(text), Modified: savedTime}, options)
	require.NoError(t, err)
	return summary
}

func problemTexts(summary Summary) []string {
	var texts []string
	for _, problem := range summary.Problems {
		texts = append(texts, problem.Error())
	}
	return texts
}

// countInForce counts the facts that are stored with exactly these values.
func countInForce[T any](t *testing.T, st *store.Store, table facts.Table[T], facts ...T) int {
	t.Helper()
	absent, err := table.Differing(t.Context(), st.DB, facts)
	require.NoError(t, err)
	return len(facts) - absent
}

func requireImports[T any](t *testing.T, st *store.Store, kind, text string, table facts.Table[T], want ...T) {
	t.Helper()
	summary := importText(t, st, kind, text, Options{})
	require.Empty(t, problemTexts(summary), text)
	require.Equal(t, []int{len(want), 0}, []int{summary.Read, summary.Differing}, text)
	require.Equal(t, len(want), countInForce(t, st, table, want...), text)
}

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := io.WriteString(w, text)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return packed.String()
}

func starsOf(entity fact.ID, value float64) fact.Reading {
	return fact.Reading{Entity: entity, Signal: "github_stars", At: january31, Value: value}
}

func TestEveryKindStoresItsColumns(t *testing.T) {
	st := storetest.New(t)
	listings := facts.Listings.Ignoring("details")
	requireImports(t, st, "entities", "entity,name,description,url,version,tags,status,at\n"+
		"GitHub:Owner/A,Cafe\u0301,\"one\ntwo\",https://a.example,1.10,License:MIT | b||b,Deprecated,2026-01-31\napp:bare,,,,,,,2026-01-31", listings,
		fact.Listing{
			Entity: "github:owner/a", At: january31, Source: fact.SourceImport, Name: "Café", Description: "one\ntwo",
			URL: "https://a.example", Version: "1.10", Tags: []string{"b", "license:mit"}, Status: fact.Deprecated,
		},
		fact.Listing{Entity: "app:bare", At: january31, Source: fact.SourceImport})
	requireImports(t, st, "entities", `{"entity":"app:j","tags":["x","A"],"version":1.10}`, listings,
		fact.Listing{Entity: "app:j", At: savedTime, Source: fact.SourceImport, Version: "1.10", Tags: []string{"a", "x"}})
	requireImports(t, st, "benchmarks", "entity,benchmark,score,source,variant,at\nmodel:v/m,GPQA,0.5,lab,high,2026-01-31", facts.BenchmarkResults,
		fact.BenchmarkResult{Entity: "model:v/m", At: january31, Benchmark: "GPQA", Source: "lab", Variant: "high", Score: 0.5})
	requireImports(t, st, "probes", "entity,at,passed,status,Latency (ms),method,location,reason\n"+
		"x402:HTTPS://H.example:443,2026-01-31T00:00:00.1239Z,Yes,402.0,\"1,200.6\",x402/1,eu,ok\nservice:s,2026-01-31,0,000,NA,,,", facts.Probes,
		fact.Probe{
			Entity: "x402:https://h.example/", At: january31.Add(123 * time.Millisecond), Passed: true,
			Status: new(uint16(402)), LatencyMs: new(uint32(1201)), Method: "x402/1", Location: "eu", Reason: "ok",
		},
		fact.Probe{Entity: "service:s", At: january31})
	requireImports(t, st, "schedules", "entity,at,interval,rule\nmcp:a/B,2026-01-31,NONE,opt-out", facts.Schedules,
		fact.Schedule{Entity: "mcp:a/B", At: january31, Interval: fact.Never, Rule: "opt-out"})
	requireImports(t, st, "aliases", "entity,target,reason\nnpm:a,github:O/A,moved", facts.Aliases,
		fact.Alias{Entity: "npm:a", At: savedTime, Target: "github:o/a", Reason: "moved"})
}

func TestEverySpellingGivesTheSameFact(t *testing.T) {
	st := storetest.New(t)
	for i, text := range []string{
		"entity,signal,value,at\nENTITY,github_stars,1234.5,2026-01-31T00:00:00Z\n",
		"Stars, weekly\r\n\r\nDate,Value,Signal,Entity\r\n1/31/2026,\"1,234.50\",GitHub Stars,ENTITY\r\n,,,\r\n",
		"\ufeffsep=;\nentity;signal;value;at\nENTITY;GITHUB_STARS;1.234,5;31.01.2026\n",
		"entity\tsignal\tvalue\tat\nENTITY\tgithub-stars\t1.2345E+3\t46053",
		`{"entity":"ENTITY","signal":"github_stars","value":"1234.5","at":1769817600}`,
		`[{"entity":"ENTITY","signal":"github_stars","value":1234.5,"at":"2026-01-31T01:00:00+01:00"}]`,
	} {
		entity := fact.ID(fmt.Sprint("app:", i))
		text = strings.Replace(text, "ENTITY", string(entity), 1)
		requireImports(t, st, "signals", gzipped(t, text), facts.Readings, starsOf(entity, 1234.5))
		requireImports(t, st, "signals", text, facts.Readings, starsOf(entity, 1234.5))
	}
}

func TestBadRowsAreNamedAndTheirNeighboursStored(t *testing.T) {
	st := storetest.New(t)
	const file = "entity,signal,value,at\napp:a,github_stars,1,2026-01-31\napp:b,github_star,1,\napp:b,github_stars,-1,\n" +
		"app:b,\"github_stars,1,\napp:c,github_stars,3,2026-01-31\napp:b,github_stars,1,2026-06-18T12:00:01Z\n"
	summary := importText(t, st, "signals", file, Options{MaxProblems: 2})
	require.Equal(t, []string{`f:3: signal: unknown signal "github_star": did you mean github_stars?`, `f:4: value: "-1" is negative`}, problemTexts(summary))
	require.Equal(t, []int{6, 4}, []int{summary.Read, summary.Refused})
	require.Equal(t, []time.Time{january31, january31}, []time.Time{summary.First, summary.Last})
	require.Empty(t, summary.Notes)
	require.Equal(t, 2, countInForce(t, st, facts.Readings, starsOf("app:a", 1), starsOf("app:c", 3)))
}

func TestEachCauseNamesItsColumn(t *testing.T) {
	st := storetest.New(t)
	const reading, probe = "entity,signal,value,at\napp:a,github_stars,", "entity,at,passed,status,latency_ms\nservice:s,"
	for _, c := range []struct{ kind, text, want string }{
		{"signals", reading + "NaN,", `value: "NaN" is not a finite number`},
		{"signals", reading + ",", "value: a value is required"},
		{"signals", reading + "1,", "at: the file is dated, and this row is not"},
		{"signals", reading + "1,2026-06-18T12:00:01Z", "at: the time is more than a day ahead"},
		{"signals", reading + "1,1970-01-01", "at: the time is before the year 2000"},
		{"signals", "\n" + `{"entity":"app:a","signal":"github_stars","value":[1]}`, `value: "[1]" is not a single value`},
		{"benchmarks", "entity,benchmark,score\nmodel:v/m,b,-0.1", `score: "-0.1" is negative`},
		{"probes", probe + ",true,,", "at: a value is required"},
		{"probes", probe + "2026-01-31,maybe,,", `passed: "maybe" is not true or false`},
		{"probes", probe + "2026-01-31,true,402.5,", "status: 402.5 is not a whole number"},
		{"probes", probe + "2026-01-31,true,42,", "status: 42 is not an HTTP status"},
		{"probes", probe + "2026-01-31,true,,1e10", `latency_ms: "1e10" is more than 86400000`},
		{"schedules", "entity,at,interval\nservice:s,2026-01-31,often", `interval: "often" is not hourly, daily, weekly, monthly or none`},
		{"entities", "entity\ngitlab:a/b", "entity: unknown id prefix"},
		{"entities", "entity,name\napp:a,caf\xe9", "name: the text is not UTF-8"},
		{"entities", "entity,name\napp:a," + strings.Repeat("é", 301), "name: the text has 301 characters, and the limit is 300"},
		{"entities", "entity,name\napp:a,\"x\napp:b,y\"", `name: "x\napp:b,y" holds a line break or another control character (quotes make this row run to line 3)`},
		{"entities", "entity,tags\napp:a," + strings.Repeat("t|", 201), "tags: the list has 201 items"},
		{"entities", "\n" + `{"entity":"app:a","tags":[1]}`, `tags: "[1]" is not a list of strings`},
		{"aliases", "entity,target\napp:a,model:v/m", "target: its kind is FOUNDATION_MODEL, and the entity's is APPLICATION"},
		{"aliases", "entity,target\nservice:a,service:b", "entity: only an application or a model"},
	} {
		summary := importText(t, st, c.kind, c.text, Options{})
		require.Len(t, summary.Problems, 1, c.text)
		require.Contains(t, summary.Problems[0].Error(), "f:2: "+c.want)
	}
}

func TestWhatWasAssumedOrPassedOverIsNoted(t *testing.T) {
	st := storetest.New(t)
	const file = "Export\nentity,signal,value,when\napp:a,github_stars,1,x\nservice:s,github_stars,1,x\n"
	summary := importText(t, st, "signals", file, Options{})
	require.Equal(t, []string{
		"lines skipped above the header: 1",
		`columns ignored: "when"`,
		"rows without a time: 2; they were dated by the file, so to repeat or correct them pass --at 2026-06-17T11:00:00Z",
		"rows for the wrong kind of entity: 1, the first on line 4; they are stored, but only applications and models are scored, and only services are checked",
	}, summary.Notes)

	require.Len(t, importText(t, st, "signals", file, Options{At: "31/01/2026"}).Notes, 3)
	require.Equal(t, 2, countInForce(t, st, facts.Readings, starsOf("app:a", 1), starsOf("service:s", 1)))
	importText(t, st, "probes", "entity,passed\nservice:s,no", Options{At: "2026-01-31"})
	require.Equal(t, 1, countInForce(t, st, facts.Probes, fact.Probe{Entity: "service:s", At: january31}))
}

func TestCorrectingAndRetracting(t *testing.T) {
	st := storetest.New(t)
	const header = "entity,signal,at,value\n"
	importText(t, st, "signals", header+"app:a,github_stars,2026-01-31,1\napp:b,github_stars,2026-01-31,2", Options{})

	const mended = header + "app:x,github_stars,2026-01-30,5\napp:a,github_stars,2026-01-31,10\napp:b,github_stars,2026-01-31,?\n"
	require.Equal(t, 1, importText(t, st, "signals", header+"app:a,github_stars,2026-01-31,10", Options{}).Differing)
	require.Equal(t, 1, countInForce(t, st, facts.Readings, starsOf("app:a", 1)))

	summary := importText(t, st, "signals", mended, Options{Amendment: &fact.Amendment{Reason: "typo"}})
	require.Equal(t, []string{
		"f:2: no fact is stored under this row's key at 2026-01-30T00:00:00Z: give the original's time and key columns",
		`f:4: value: "?" is not a finite number`,
	}, problemTexts(summary))
	require.Equal(t, []int{3, 2}, []int{summary.Read, summary.Refused})
	require.Equal(t, january31, summary.First)
	require.Equal(t, 2, countInForce(t, st, facts.Readings, starsOf("app:a", 10), starsOf("app:b", 2)))

	summary = importText(t, st, "signals", "entity,signal,at\napp:b,github_stars,2026-01-31", Options{Amendment: &fact.Amendment{Retract: true, Reason: "bot"}})
	require.Zero(t, summary.Refused)
	require.Zero(t, countInForce(t, st, facts.Readings, starsOf("app:b", 2), starsOf("app:b", 0)))
}

func TestADamagedFileKeepsItsWholeRowsOnly(t *testing.T) {
	st := storetest.New(t)
	var text strings.Builder
	var readings []fact.Reading
	text.WriteString("entity,signal,at,value\n")
	for i := range 20_000 {
		readings = append(readings, starsOf(fact.ID(fmt.Sprint("app:", i)), 123456789))
		fmt.Fprintf(&text, "app:%d,github_stars,2026-01-31,123456789\n", i)
	}
	packed := gzipped(t, text.String())
	summary, err := Import(t.Context(), st, "signals", Input{Name: "f", Content: strings.NewReader(packed[:len(packed)/2])}, Options{Now: importTime})
	require.EqualError(t, err, fmt.Sprintf("f:%d: the gzip data is cut short or damaged: unexpected EOF", summary.Read+2))
	require.Greater(t, summary.Read, 5000)
	require.Equal(t, []int{0, summary.Read}, []int{summary.Refused, countInForce(t, st, facts.Readings, readings...)})
}

func TestGzipThatExpandsWithoutEndIsRefused(t *testing.T) {
	member := gzipped(t, strings.Repeat("\n", 4<<20))
	content, _, err := decompressed(strings.NewReader(strings.Repeat(member, 1000)))
	require.NoError(t, err)
	size, err := io.Copy(io.Discard, content)
	require.ErrorIs(t, err, errExpansion)
	require.Less(t, size, int64(3*records.FreeBytes))
}

func TestBadChoicesAreProblems(t *testing.T) {
	for _, c := range []struct {
		kind    string
		options Options
		want    string
	}{
		{"stars", Options{}, `unknown kind "stars": use entities, signals, `},
		{"signals", Options{Format: "xml"}, `unknown format "xml"`},
		{"signals", Options{Decimal: "dot"}, `unknown decimal mark "dot"`},
		{"signals", Options{Encoding: "ansi"}, `unknown encoding "ansi"`},
		{"signals", Options{Dates: "us"}, `unknown date order "us"`},
		{"signals", Options{At: "2027-01-01"}, "--at: the time is more than a day ahead"},
		{"signals", Options{Amendment: &fact.Amendment{Reason: " "}}, "needs a reason"},
		{"Signals", Options{}, "f: this is a folder"},
	} {
		c.options.Now = importTime
		_, err := Import(t.Context(), nil, c.kind, Input{Name: "f", Folder: fstest.MapFS{}}, c.options)
		require.ErrorAs(t, err, new(*Problem))
		require.ErrorContains(t, err, c.want)
	}
}

func TestAFailedInsertIsNotBlamedOnTheFile(t *testing.T) {
	st, err := store.Open(t.Context(), testenv.ClickHouseDSN(t))
	require.NoError(t, err)
	require.NoError(t, st.Close())
	_, err = Import(t.Context(), st, "entities", Input{Name: "f", Content: strings.NewReader("entity,at\napp:a,2026-01-31")}, Options{Now: importTime})
	require.ErrorContains(t, err, "storing f from line 2 on")
	require.NotErrorAs(t, err, new(*Problem))
}

// batchSizes notes how many rows come between flushes.
type batchSizes[T any] []int

func (b *batchSizes[T]) Add(locatedFact[T]) error { (*b)[len(*b)-1]++; return nil }
func (b *batchSizes[T]) Flush() error             { *b = append(*b, 0); return nil }

func readOnly[T any](t testing.TB, kind Kind, text string, parse func(*Row) T) (Summary, []int) {
	t.Helper()
	job, sizes := &importJob{Now: importTime, At: importTime}, batchSizes[T]{0}
	require.NoError(t, job.open(strings.NewReader(text)))
	row, err := openRows(t.Context(), job, kind.Columns)
	require.NoError(t, err)
	require.NoError(t, readRows(context.Background(), row, parse, &sizes))
	return job.Summary, sizes
}

func TestLongTextEndsABatchEarly(t *testing.T) {
	const length = 4000
	_, sizes := readOnly(t, entities, "entity,description\n"+strings.Repeat("app:a,"+strings.Repeat("d", length)+"\n", 5000), readListing)
	require.Equal(t, batchTextBytes/length+1, slices.Max(sizes))
}

const benchmarkRows = 500_000

func benchmarkFile(header, row string) string {
	var file strings.Builder
	file.WriteString(header)
	for i := range benchmarkRows {
		fmt.Fprintf(&file, row, i%5000, january31.Add(time.Duration(i)*time.Second).Format(time.RFC3339), i%3000)
	}
	return file.String()
}

var benchmarkFormats = []struct{ name, header, row string }{
	{"csv", "entity,at,passed,status,latency_ms,method\n", "x402:https://h%d.example/paid,%s,true,402,%d,x402/1\n"},
	{"jsonl", "", `{"entity":"x402:https://h%d.example/paid","at":"%s","passed":true,"status":402,"latency_ms":%d,"method":"x402/1"}` + "\n"},
}

// BenchmarkProbes measures reading alone, and reading into an empty ClickHouse database.
func BenchmarkProbes(b *testing.B) {
	for _, format := range benchmarkFormats {
		text := benchmarkFile(format.header, format.row)
		measure := func(name string, run func(*testing.B) Summary) {
			b.Run(format.name+"/"+name, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					summary := run(b)
					require.Equal(b, benchmarkRows, summary.Read-summary.Refused)
				}
				b.ReportMetric(float64(b.N*benchmarkRows)/b.Elapsed().Seconds(), "rows/s")
			})
		}
		measure("read", func(b *testing.B) Summary {
			summary, _ := readOnly(b, probes, text, readProbe)
			return summary
		})
		measure("store", func(b *testing.B) Summary {
			b.StopTimer()
			st := storetest.New(b)
			b.StartTimer()
			summary, err := Import(b.Context(), st, "probes", Input{Content: strings.NewReader(text)}, Options{Now: importTime})
			require.NoError(b, err)
			return summary
		})
	}
}
