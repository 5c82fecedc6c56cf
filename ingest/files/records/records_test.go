package records

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"assay/ingest/files/cell"
)

var wanted = []Column{{Name: "id", Required: true}, {Name: "long_name", Synonyms: []string{"title"}, Required: true}}

// readAll gives "LINE id/name" for a row, "LINE ! cause" for a broken one and "LINE stop cause" for an error.
func readAll(content io.Reader, format Format) []string {
	var rows []string
	reader, err := Open(content, format, wanted)
	for err == nil {
		var r *Record
		r, err = reader.Next()
		if err == nil && r.Broken != "" {
			rows = append(rows, fmt.Sprintf("%d ! %s", r.Line, r.Broken))
		} else if err == nil {
			rows = append(rows, fmt.Sprintf("%d %s/%s", r.Line, r.Cells[0].Text, r.Cells[1].Text))
		}
	}
	if fault, ok := errors.AsType[*Error](err); ok {
		rows = append(rows, fmt.Sprintf("%d stop %s", fault.Line, fault))
	}
	return rows
}

type sample struct {
	text string
	rows []string // the start of each
}

const openQuote = "! a quote opens a cell"

var samples = map[string]sample{
	"plain":             {"id,long_name\n1,a\n2,b", []string{"2 1/a", "3 2/b"}},
	"line ends":         {"id,long_name\r1,a\r\n2,b\n\r\n3,c\r", []string{"2 1/a", "3 2/b", "5 3/c"}},
	"byte order mark":   {"\ufeff\"id\",long_name\n1,é", []string{"2 1/é"}},
	"sep line":          {"sep=;\nid;long_name\n1;a,b", []string{"3 1/a,b"}},
	"title":             {"[draft] \"Q1, by id\n\nid,all\n Long Name \tID\na\t1", []string{"5 1/a"}},
	"heading on two":    {"id,\"long\nname\"\n1,a", []string{"3 1/a"}},
	"synonym":           {"id,title\n1,a", []string{"2 1/a"}},
	"name over synonym": {"title,id,longName\nx,1,a", []string{"2 1/a"}},
	"padding":           {"id, long_name,\n 1 , \"a, b\" ,\n  \n,,\n2,\u00a0b", []string{"2 1/a, b", "5 2/b"}},
	"joined files":      {"id,long_name\n1,a\n\ufeffID,long_name\n2,b", []string{"2 1/a", "4 2/b"}},
	"quotes":            {"id,long_name\n1,\"a \"\"b\"\"\r\n\r\nc\"\n2,5\" disk", []string{"2 1/a \"b\"\n\nc", "5 2/5\" disk"}},
	"unquoted TSV":      {"id\tlong_name\n1\t\"Best\" tool\n2\t\"b\"", []string{"2 1/\"Best\" tool", "3 2/b"}},
	"stray quote":       {"id,long_name\n1,\"a\n2,b\n3,\"c\"\n4,\"d\n5,e", []string{"2 " + openQuote, "3 2/b", "4 3/c", "5 " + openQuote, "6 5/e"}},
	"wrong widths":      {"id,long_name\n1\n2,1,000\n3,c", []string{"2 ! the header has 2 cells and this row 1", "3 ! the header has 2 cells and this row 3", "4 3/c"}},
	"header only":       {"id,long_name\n", nil},
	"empty":             {" \n", []string{"0 stop the file is empty"}},
	"no header":         {"1,a\n", []string{"0 stop no header: one of the first 100 lines must name the columns id, long_name"}},
	"missing column":    {"Report\nid,name\n1,a", []string{"2 stop the header has no column named long_name"}},
	"repeated column":   {"id,long_name,ID\n1,a,2", []string{`1 stop "id" and "ID" both stand for the column id`}},
	"code fence":        {"```csv\nid,long_name\n1,a\n```\n", []string{"3 1/a"}},
	"guarded formula":   {"id,long_name\n1,'=a\n2,''-b\n3,'tis", []string{"2 1/=a", "3 2/'-b", "4 3/'tis"}},

	"JSON lines":        {"{\"id\":1,\"Long Name\":\" \\u00e9\"},\r\n\n{\"title\":\"x\",\"long_name\":true,\"id\":null,\"other\":{\"id\":9}}", []string{"1 1/é", "3 /true"}},
	"broken JSON line":  {"{\"id\":1\n{\"id\":2}\n7\n{\"id\":1,\"ID\":2}", []string{"1 ! not valid JSON", "2 2/", `3 ! "7" is not a JSON object`, "4 ! two keys stand for the column id"}},
	"JSON array":        {"\n[\n {\n  \"id\": 1\n },\n {\"id\": 2}, 3\n]\n[{\"id\":4}]\n", []string{"3 1/", "6 2/", "6 ! \"3\"", "8 4/"}},
	"empty JSON array":  {"[]", nil},
	"indented objects":  {"{\n \"id\": 1\n}\n{\n \"id\": 2\n}\n", []string{"1 1/", "4 2/"}},
	"broken JSON array": {"[{\"id\":1},\n{\"id\":2,},\n{\"id\":3}]", []string{"1 1/", "2 stop not valid JSON"}},
	"unclosed array":    {"[{\"id\":1}", []string{"1 1/", "1 stop the file ends in the middle"}},
	"doubled comma":     {"[{\"id\":1},\n,\n]", []string{"1 1/", "2 stop not valid JSON"}},
	"text after array":  {"[{\"id\":1}]\n{\"id\":2}", []string{"1 1/", "2 stop text follows the end"}},
}

func requireRows(t *testing.T, want, got []string) {
	t.Helper()
	require.Len(t, got, len(want))
	for i := range want {
		if strings.Contains(want[i], "/") {
			require.Equal(t, want[i], got[i])
		}
		require.Equal(t, want[i], got[i][:min(len(got[i]), len(want[i]))])
	}
}

func TestFilesAsTheyAreSaved(t *testing.T) {
	for name, s := range samples {
		t.Run(name, func(t *testing.T) {
			requireRows(t, s.rows, readAll(strings.NewReader(s.text), ""))
			requireRows(t, s.rows, readAll(iotest.OneByteReader(strings.NewReader(s.text)), ""))
			wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.TrimPrefix(s.text, "\ufeff"))
			require.NoError(t, err)
			requireRows(t, s.rows, readAll(strings.NewReader(wide), ""))
		})
	}
}

func TestARowCutOffByAFailedReadIsNotARow(t *testing.T) {
	for _, text := range []string{"id,long_name\n1,a\n2,b", "id,long_name\n1,a\n2,\"b", "\n{\"id\":1,\"title\":\"a\"}\n{\"id\":2}", "[\n{\"id\":1,\"title\":\"a\"},\n{\"id\":2"} {
		content := io.MultiReader(strings.NewReader(text), iotest.ErrReader(errors.New("disk failed")))
		requireRows(t, []string{"2 1/a", "3 stop disk failed"}, readAll(content, ""))
	}
}

// endless is a file that a reader without limits would never finish.
type endless string

func (e endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(string(e), max(1, len(p)/len(e)))), nil
}

func TestLimitsEndAnEndlessFile(t *testing.T) {
	for _, c := range []struct{ start, repeated, want string }{
		{"id,long_name\n1,", "a", "2 stop the row is longer than 1 MiB"},
		{`{"id":"`, "a", "1 stop the row is longer than 1 MiB"},
		{`[{"id":"`, "a", "1 stop the row is longer than 1 MiB"},
		{`[{"id":`, "[", "1 stop not valid JSON: invalid character '[' exceeded max depth"},
		{"", "\n", "0 stop no header"},
		{strings.Repeat("id,", MaxColumns), "\n", "1 stop the row has more than 1000 cells"},
	} {
		requireRows(t, []string{c.want}, readAll(io.MultiReader(strings.NewReader(c.start), endless(c.repeated)), ""))
	}
}

func TestAQuoteThatIsNeverClosedCostsOneRow(t *testing.T) {
	const count = MaxRowBytes / 50
	rows := readAll(strings.NewReader("id,long_name\n1,\"a\n"+strings.Repeat("2,"+strings.Repeat("b", 100)+"\n", count)), CSV)
	require.Len(t, rows, count+1)
	requireRows(t, []string{"2 " + openQuote, "3 2/" + strings.Repeat("b", 100)}, rows[:2])
	require.Contains(t, rows[count], fmt.Sprint(count+2, " 2/"))
}

func TestTextBeforeJSONIsOneFaultAndNotOneALine(t *testing.T) {
	requireRows(t, []string{"0 stop the file does not start with [ or {"}, readAll(strings.NewReader("// rows\n[\n{}\n]"), JSON))
}

func TestFormatOf(t *testing.T) {
	for file, want := range map[string]Format{"a.CSV": CSV, "a.tsv.GZ": TSV, "a.ndjson": JSONLines, "a.json.gz": JSON, "a.txt": "", "-": ""} {
		require.Equal(t, want, FormatOf(file), file)
	}
}

// FuzzAnyBytes checks that reading ends, with lines in order, however the bytes arrive.
func FuzzAnyBytes(f *testing.F) {
	for _, s := range samples {
		f.Add(s.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, format := range []Format{CSV, JSONLines} {
			rows := readAll(strings.NewReader(text), format)
			require.Equal(t, rows, readAll(iotest.OneByteReader(strings.NewReader(text)), format))
			previous := 0
			for _, row := range rows {
				var line int
				_, err := fmt.Sscan(row, &line)
				require.NoError(t, err)
				require.GreaterOrEqual(t, line, previous)
				previous = line
			}
		}
	})
}

// FuzzWrittenCells checks that what the standard library writes is read back.
func FuzzWrittenCells(f *testing.F) {
	for _, seed := range []string{"", "a", `"`, "a,b;c\td", "a\n\nb", `""a" `, "é\u00a0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || strings.Contains(text, "\r") || guardedFormula.MatchString(cell.Trim(text)) {
			return // JSON has no other encoding, and a line break is read as LF
		}
		want := []string{"2 1/" + cell.Trim(text)}
		for _, separator := range ",;\t" {
			var file bytes.Buffer
			writer := csv.NewWriter(&file)
			writer.Comma = separator
			require.NoError(t, writer.WriteAll([][]string{{"long_name", "id"}, {text, "1"}}))
			require.Equal(t, want, readAll(&file, CSV))
		}
		object, err := json.Marshal(map[string]string{"id": "1", "long_name": text})
		require.NoError(t, err)
		require.Equal(t, want, readAll(strings.NewReader("\n"+string(object)), JSONLines))
		require.Equal(t, want, readAll(strings.NewReader("[\n"+string(object)+"]"), JSON))
	})
}

func TestARowArrivesWhileItsPipeStaysOpen(t *testing.T) {
	for _, text := range []string{"id,long_name\n1,a\n", "{\"id\":1}\n"} {
		synctest.Test(t, func(t *testing.T) {
			from, to := io.Pipe()
			go func() { _, _ = io.WriteString(to, text) }()
			reader, err := Open(from, "", wanted)
			require.NoError(t, err)
			record, err := reader.Next()
			require.NoError(t, err)
			require.Equal(t, "1", record.Cells[0].Text)
		})
	}
}
