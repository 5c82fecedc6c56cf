package files

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"assay/internal/domain/fact"
	"assay/internal/store/facts"
	"assay/internal/testkit/storetest"
)

// stream hides that content can be read twice, as a pipe or a request's body cannot.
func stream(text string) io.Reader { return io.MultiReader(strings.NewReader(text)) }

func starsOn(entity fact.ID, value float64, at string) fact.Reading {
	reading := starsOf(entity, value)
	reading.At, _ = time.Parse(time.DateTime, at)
	return reading
}

func TestTheWholeFileSettlesHowItIsRead(t *testing.T) {
	st := storetest.New(t)
	for i, c := range []struct {
		text  string
		value float64
		at    string
	}{
		{"entity,signal,value,at\nA,S,1.234,2026-01-31\nB,S,1.234.567,2026-01-31", 1234, "2026-01-31 00:00:00"},
		{"entity;signal;value;at\nA;S;1.234;04/02/2026\nB;S;1.234.567;27/02/2026", 1234, "2026-02-04 00:00:00"},
		{"entity\tsignal\tvalue\tat\nA\tS\t1,234\t04/02/2026 9:30 PM\nB\tS\t0.5\t04/27/2026", 1234, "2026-04-02 21:30:00"},
		{"entity,signal,value,at\nA,S,1,2/4/26\nB,S,1,2/27/26", 1, "2026-02-04 00:00:00"},
		{"entity,signal,value,at\nA,S,1,04/02/26\nB,S,1,27/02/26", 1, "2026-02-04 00:00:00"},
		{"entity,signal,value,observed_at\nA,S,1,2026-02-04\nA,S,2,2026-02-05", 1, "2026-02-04 00:00:00"},
		{"entity,signal,value,Date,Time\nA,S,1,04/02/2026,14:30\nB,S,1,27/02/2026,2:00 PM", 1, "2026-02-04 14:30:00"},
		{"entity,signal,value,time\nA,S,1,2026-02-04 14:30\nB,S,1,2026-02-04", 1, "2026-02-04 14:30:00"},
		{`{"entity":"A","signal":"S","value":1,"date":"2026-02-04","time":"15:30+01:00"}`, 1, "2026-02-04 14:30:00"},
	} {
		for j, open := range []func(string) io.Reader{stream, func(text string) io.Reader { return strings.NewReader(gzipped(t, text)) }} {
			id := fmt.Sprintf("app:a%d-%d", i, j)
			text := strings.NewReplacer("\nA", "\n"+id, `"A"`, `"`+id+`"`, "\nB", "\n"+id+"b", "S", "github_stars").Replace(c.text)
			summary, err := Import(t.Context(), st, "signals", Input{Content: open(text)}, Options{Now: importTime})
			require.NoError(t, err, text)
			require.Equal(t, []int{0, 0}, []int{summary.Refused, summary.Differing}, text)
			require.Equal(t, 1, countInForce(t, st, facts.Readings, starsOn(fact.ID(id), c.value, c.at)), text)
		}
	}
}

func TestAFileThatNeverSettlesIsRefusedWhole(t *testing.T) {
	st := storetest.New(t)
	const dated = "entity\tsignal\tvalue\tat\napp:a\tgithub_stars\t1\t2026-01-31\napp:b\tgithub_stars\t"
	for text, want := range map[string]string{
		dated + "1.234\t2026-01-31": `the point in "1.234" could mark decimals or thousands`,
		dated + "1\t04/02/2026":     `"04/02/2026" could be day-first or month-first`,
		dated + "1\t15/02/26":       `"15/02/26" could be day-first or year-first`,
		dated + "1\t04/02/2026\napp:c\tgithub_stars\t1\t27/02/2026\napp:d\tgithub_stars\t1\t02/27/2026": `"02/27/2026" is not day-first and "27/02/2026" is not month-first`,
		"entity,signal,value,Stichtag\napp:a,github_stars,1,31.01.2026":                                 `the column "Stichtag" holds times`,
		`{"entity":"app:a","signal":"github_stars","value":1,"scrapedAt":1769817600}`:                   `the column "scrapedAt" holds times`,
	} {
		for _, content := range []io.Reader{stream(text), strings.NewReader(text)} {
			summary, err := Import(t.Context(), st, "signals", Input{Content: content, Modified: january31}, Options{Now: importTime})
			require.ErrorContains(t, err, want)
			require.Zero(t, summary.Read)
		}
	}
	require.Zero(t, countInForce(t, st, facts.Readings, starsOf("app:a", 1)))
}

func TestOneTimeForAllRowsLosesNoneOfThem(t *testing.T) {
	st := storetest.New(t)
	const text = "entity,signal,value,Stichtag\napp:a,github_stars,1,30.01.2026\napp:b,github_stars,2,31.01.2026\n"
	_, err := Import(t.Context(), st, "signals", Input{Content: stream(strings.Replace(text, "app:b", "app:a", 1))}, Options{Now: importTime, At: "2026-01-31"})
	require.ErrorContains(t, err, `the column "Stichtag" holds times, and without it line 3 repeats`)
	require.Zero(t, countInForce(t, st, facts.Readings, starsOf("app:a", 1)))
	require.Zero(t, importText(t, st, "signals", text, Options{At: "2026-01-31"}).Refused)
}

func TestALongStreamIsSettledByItsLastRow(t *testing.T) {
	st := storetest.New(t)
	text := "entity;signal;value;at;note\napp:a;github_stars;1.234;2026-01-31;\n" +
		strings.Repeat("app:b;github_stars;1;2026-01-31;"+strings.Repeat("x", 100_000)+"\n", 2*copyMemoryBytes/100_000) + "app:c;github_stars;0,5;2026-01-31;"
	_, err := Import(t.Context(), st, "signals", Input{Content: stream(text)}, Options{Now: importTime})
	require.NoError(t, err)
	require.Equal(t, 3, countInForce(t, st, facts.Readings, starsOf("app:a", 1234), starsOf("app:b", 1), starsOf("app:c", 0.5)))
}

func TestARowWithoutATimeInADatedFileIsBad(t *testing.T) {
	st := storetest.New(t)
	const text = `{"entity":"app:a","signal":"github_stars","value":1}` + "\n" + `{"entity":"app:b","signal":"github_stars","value":1,"at":"2026-01-31"}`
	require.Contains(t, problemTexts(importText(t, st, "signals", text, Options{}))[0], "f:1: at: the file is dated, and this row is not")
	require.Zero(t, importText(t, st, "signals", text, Options{At: "2026-01-31"}).Refused)
}

func TestTheSameContentIsNeverDatedTwice(t *testing.T) {
	st := storetest.New(t)
	load := func(kind, text string, saved time.Time, at string) time.Time {
		summary, err := Import(t.Context(), st, kind, Input{Content: stream(text), Modified: saved}, Options{Now: importTime, At: at})
		require.NoError(t, err)
		require.Zero(t, summary.Differing)
		return summary.Last
	}
	const model = `{"id":"v/m","name":"M","pricing":{"prompt":"0.000001","completion":"0.000002"}}`
	for _, c := range []struct{ kind, text, copied string }{
		{"signals", "entity,signal,value\napp:a,github_stars,100\napp:b,github_stars,1", "Value;Entity;Signal\r\n1;app:b;github_stars\r\n100,0;app:a;github_stars\r\n"},
		{"openrouter", `{"data":[` + model + `]}`, "{\r\n\"data\": [" + model + "]}"},
		{"aider", "- model: m\n  pass_rate_2: 50\n", "- model: m\r\n  pass_rate_2: 50.0\r\n"},
		{"x402-list", `{"items":[{"resource":"https://a.example/","type":"http"}]}`, `[ {"type": "http", "resource": "https://a.example/"} ]`},
		{"mcp-registry", `{"servers":[{"server":{"name":"a.b/c","version":"1"}}]}`, `[{"server": {"version": "1", "name": "a.b/c"}}]`},
	} {
		require.Equal(t, january31, load(c.kind, c.text, january31, ""), c.kind)
		require.Equal(t, january31, load(c.kind, c.copied, savedTime, ""), c.kind)
	}
	const other = "entity,signal,value\napp:a,github_stars,900"
	require.Equal(t, january31.AddDate(0, 0, 1), load("signals", other, savedTime, "2026-02-01"))
	require.Equal(t, january31.AddDate(0, 0, 1), load("signals", other, savedTime, ""))
	require.Equal(t, january31.AddDate(0, 0, 2), load("signals", other, savedTime, "2026-02-02"))
}

func TestAChangedRecordCountsFromWhenItWasSeen(t *testing.T) {
	st := storetest.New(t)
	for kind, c := range map[string]struct {
		id     fact.ID
		record string
	}{
		"mcp-registry": {"mcp:a.b/c", `[{"server":{"name":"a.b/c","version":"1","title":"NAME"},
			"_meta":{"io.modelcontextprotocol.registry/official":{"updatedAt":"2026-01-01T00:00:00Z"}}}]`},
		"x402-list": {"x402:https://a.example/", `[{"resource":"https://a.example/","serviceName":"NAME","lastUpdated":"2026-01-01T00:00:00Z"}]`},
	} {
		for _, seen := range [][2]string{{"Old", "2026-02-01"}, {"New", "2026-03-01"}, {"New", "2026-04-01"}, {"Old", "2026-02-01"}} {
			importText(t, st, kind, strings.Replace(c.record, "NAME", seen[0], 1), Options{At: seen[1]})
		}
		listings, err := st.Facts.ListingsAt(t.Context(), []fact.ID{c.id}, january31, importTime)
		require.NoError(t, err)
		require.Len(t, listings, 2, kind)
		require.Equal(t, []string{"New", "2026-03-01", "Old"}, []string{listings[0].Name, listings[0].At.Format(time.DateOnly), listings[1].Name}, kind)
	}
}

func TestAnotherEncodingIsNamed(t *testing.T) {
	st := storetest.New(t)
	for kind, text := range map[string]string{
		"entities":     "entity,name\napp:a,Caf\xe9 \x80",
		"mcp-registry": "[{\"server\":{\"name\":\"a.b/c\",\"version\":\"1\",\"title\":\"Caf\xe9 \x80\"}}]",
	} {
		summary, err := Import(t.Context(), st, kind, Input{Content: stream(text)}, Options{Now: importTime, Encoding: "utf-8"})
		require.Contains(t, fmt.Sprint(problemTexts(summary), err), "as in --encoding windows-1252")
		require.Zero(t, importText(t, st, kind, text, Options{Encoding: "Windows-1252"}).Refused)
	}
	listings, err := st.Facts.ListingsAt(t.Context(), []fact.ID{"app:a", "mcp:a.b/c"}, importTime)
	require.NoError(t, err)
	require.Equal(t, []string{"Café €", "Café €"}, []string{listings[0].Name, listings[1].Name})
}

func TestAWorkbookIsRead(t *testing.T) {
	st := storetest.New(t)
	for i, from1904 := range []bool{false, true} {
		id := fmt.Sprint("app:", i)
		book := excelize.NewFile()
		require.NoError(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
		for name, rows := range map[string][][]any{
			"Sheet1":   {{"Notes"}, {"entity", "is the id"}},
			"January":  {{"Stars"}, {}, {nil, "Entity", "Signal", "Value", "Date", "Time"}, {nil, id, "github_stars", 1.234, january31, 14.5 / 24}},
			"February": {{nil, "Entity", "Signal", "Value", "Date", "Time"}, {nil, id, "github_stars", "1.234", "04/02/2026", "9:00"}, {}, {nil, id, "github_stars", "0,5", "27/02/2026", 0}},
		} {
			_, err := book.NewSheet(name)
			require.NoError(t, err)
			for line, row := range rows {
				require.NoError(t, book.SetSheetRow(name, fmt.Sprint("A", line+1), &row))
			}
		}
		file, err := book.WriteToBuffer()
		require.NoError(t, err)
		for _, text := range []string{file.String(), gzipped(t, file.String())} {
			requireImports(t, st, "signals", text, facts.Readings, starsOn(fact.ID(id), 1.234, "2026-01-31 14:30:00"),
				starsOn(fact.ID(id), 1234, "2026-02-04 09:00:00"), starsOn(fact.ID(id), 0.5, "2026-02-27 00:00:00"))
		}
		_, err = Import(t.Context(), st, "signals", Input{Content: stream(file.String()[:file.Len()/2])}, Options{Now: importTime})
		require.ErrorContains(t, err, "damaged workbook")
	}
}

func TestParquetIsRead(t *testing.T) {
	type row struct {
		Entity string  `parquet:"entity"`
		Signal string  `parquet:"signal,dict"`
		Value  int64   `parquet:"value,decimal(3:12)"`
		Date   int32   `parquet:"date,date"`
		Other  *string `parquet:"other,optional"`
	}
	var file bytes.Buffer
	require.NoError(t, parquet.Write(&file, []row{{"app:a", "github_stars", 1234, int32(january31.Unix() / 86400), nil}}))
	st := storetest.New(t)
	requireImports(t, st, "signals", file.String(), facts.Readings, starsOf("app:a", 1.234))
	_, err := Import(t.Context(), st, "signals", Input{Content: stream(file.String()[:file.Len()-9])}, Options{Now: importTime})
	require.ErrorContains(t, err, "the Parquet file is cut short or damaged")
}
