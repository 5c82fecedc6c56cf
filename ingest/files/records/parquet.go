package records

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/shopspring/decimal"

	"assay/ingest/files/cell"
)

const (
	parquetBatchRows = 256
	// Parquet packs a repeated value into next to nothing, but a row of facts takes more than this share of a byte.
	maxRowsPerByte      = 100
	maxParquetChunkSize = 1 << 30 // one column of one row group, unpacked
	unixEpochJulianDay  = 2_440_588
)

var errNoParquet = errors.New("the Parquet file is cut short or damaged")

// parquetFile reads a Parquet file's top-level columns. One with several values in a row is a list.
type parquetFile struct {
	table

	rows   *parquet.GenericReader[any]
	leaves []leaf
	batch  []parquet.Row
	next   int
	cells  []Cell
	items  [][]string // of the lists in this row
}

// leaf is a column of values.
type leaf struct {
	place  int // of the top-level column that holds it
	nested bool
	text   func(parquet.Value) Cell
}

// OpenParquet starts reading a Parquet file.
func OpenParquet(content *io.SectionReader, columns []Column) (_ Reader, err error) {
	defer blameParquet(&err)
	file, err := parquet.OpenFile(content, content.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, &Error{Err: errNoParquet}
	}
	if err := checkParquetSize(file); err != nil {
		return nil, &Error{Err: err}
	}
	p := &parquetFile{}
	var names []string
	for _, path := range file.Schema().Columns() {
		if len(names) == 0 || names[len(names)-1] != path[0] {
			names = append(names, path[0])
		}
		column, _ := file.Schema().Lookup(path...)
		nested := len(path) > 1 || column.MaxRepetitionLevel > 0
		p.leaves = append(p.leaves, leaf{place: len(names) - 1, nested: nested, text: parquetText(column.Node.Type())})
	}
	h := matchHeader(names, columns)
	if !h.complete() {
		return nil, h.refusal(columns)
	}
	h.separator = ',' // programs write it, with a decimal point
	p.rows = parquet.NewGenericReader[any](file)
	p.cells, p.items = make([]Cell, len(names)), make([][]string, len(names))
	return p, p.adopt(h)
}

func checkParquetSize(file *parquet.File) error {
	if len(file.Schema().Columns()) > MaxColumns {
		return errManyColumns
	}
	var rows int64
	for _, group := range file.Metadata().RowGroups {
		rows += group.NumRows
		if rows < 0 || rows > FreeBytes+maxRowsPerByte*file.Size() {
			return fmt.Errorf("the file claims more than %d rows for each of its bytes: save it as CSV if that is intended", maxRowsPerByte)
		}
		for _, column := range group.Columns {
			if column.MetaData.TotalUncompressedSize > maxParquetChunkSize {
				return fmt.Errorf("a column of a row group unpacks to more than %d GiB: write smaller row groups", maxParquetChunkSize>>30)
			}
		}
	}
	return nil
}

// blameParquet makes an error of the library's panic, which is how it meets some damaged files.
func blameParquet(err *error) {
	if recover() != nil {
		*err = &Error{Err: errNoParquet}
	}
}

func (p *parquetFile) Next() (_ *Record, err error) {
	defer blameParquet(&err)
	if p.next == len(p.batch) {
		if p.batch == nil {
			p.batch = make([]parquet.Row, parquetBatchRows)
		}
		count, err := p.rows.ReadRows(p.batch[:parquetBatchRows])
		p.batch, p.next = p.batch[:count], 0
		if count == 0 && errors.Is(err, io.EOF) && int64(p.record.Line) == p.rows.NumRows() {
			return nil, io.EOF
		} else if count == 0 || err != nil && !errors.Is(err, io.EOF) {
			return nil, &Error{Line: p.record.Line + 1, Err: errNoParquet}
		}
	}
	p.record.Line++
	p.record.LastLine, p.record.Broken = p.record.Line, ""
	if err := p.cut(p.batch[p.next]); err != nil {
		p.record.Broken = err.Error()
	}
	p.next++
	p.fill(p.cellAt)
	return &p.record, nil
}

func (p *parquetFile) cut(row parquet.Row) error {
	clear(p.cells)
	clear(p.items)
	size := 0
	for _, value := range row {
		if value.IsNull() {
			continue
		}
		l := p.leaves[value.Column()]
		c := l.text(value)
		size += len(c.Text) + 1
		if size > MaxRowBytes {
			return errTooLong
		}
		if l.nested {
			p.items[l.place] = append(p.items[l.place], c.Text)
		} else {
			p.cells[l.place] = c
		}
	}
	return nil
}

func (p *parquetFile) cellAt(place int) Cell {
	if p.items[place] == nil {
		return p.cells[place]
	}
	list, _ := json.Marshal(p.items[place]) // strings always encode
	return Cell{Text: string(list), Shape: Nested}
}

func (p *parquetFile) Others() iter.Seq2[string, Cell] { return p.others(p.cellAt) }

func (p *parquetFile) Close() { _ = p.rows.Close() }

// parquetText gives the way in which values of a type become cells.
func parquetText(t parquet.Type) func(parquet.Value) Cell {
	annotation := t.LogicalType()
	if annotation == nil {
		return plainParquetText
	}
	switch logical := annotation.Value.(type) {
	case *format.TimestampType:
		return parquetTime(logical.Unit.Value.Duration(), time.RFC3339Nano)
	case *format.TimeType:
		return parquetTime(logical.Unit.Value.Duration(), "15:04:05.999")
	case *format.DateType:
		return parquetTime(24*time.Hour, time.DateOnly)
	case *format.DecimalType:
		const maxScale = 100
		return func(v parquet.Value) Cell {
			return Cell{Text: decimal.NewFromBigInt(signedIn(v), -min(max(logical.Scale, 0), maxScale)).String(), Shape: Number}
		}
	case *format.IntType:
		if !logical.IsSigned && t.Kind() == parquet.Int32 {
			return func(v parquet.Value) Cell {
				return Cell{Text: strconv.FormatUint(uint64(v.Uint32()), 10), Shape: Number}
			}
		}
	case *format.Float16Type:
		return func(parquet.Value) Cell { return Cell{Text: "a 16-bit float", Shape: Nested} }
	}
	return plainParquetText
}

func parquetTime(unit time.Duration, layout string) func(parquet.Value) Cell {
	return func(v parquet.Value) Cell {
		count := signedIn(v).Int64()
		at := time.Unix(count*int64(unit/time.Second), 0)
		if perSecond := int64(time.Second / unit); perSecond > 0 {
			at = time.Unix(count/perSecond, count%perSecond*int64(unit))
		}
		return Cell{Text: at.UTC().Format(layout)}
	}
}

func signedIn(v parquet.Value) *big.Int {
	if v.Kind() == parquet.Int32 {
		return big.NewInt(int64(v.Int32()))
	}
	if v.Kind() == parquet.Int64 {
		return big.NewInt(v.Int64())
	}
	digits := v.ByteArray() // big-endian two's complement
	number := new(big.Int).SetBytes(digits)
	if len(digits) > 0 && digits[0] >= 0x80 {
		number.Sub(number, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	return number
}

func plainParquetText(v parquet.Value) Cell {
	switch v.Kind() {
	case parquet.Boolean:
		return Cell{Text: strconv.FormatBool(v.Boolean())}
	case parquet.Int32, parquet.Int64:
		return Cell{Text: signedIn(v).String(), Shape: Number}
	case parquet.Float:
		return parquetFloat(float64(v.Float()), 32)
	case parquet.Double:
		return parquetFloat(v.Double(), 64)
	case parquet.Int96: // Spark's timestamps: the nanoseconds of a Julian day
		parts := v.Int96()
		at := time.Unix((int64(parts[2])-unixEpochJulianDay)*86400, int64(parts[1])<<32|int64(parts[0]))
		return Cell{Text: at.UTC().Format(time.RFC3339Nano)}
	default:
		return Cell{Text: cell.Trim(string(v.ByteArray()))}
	}
}

// parquetFloat takes NaN for no value, as data frames mean it.
func parquetFloat(value float64, bits int) Cell {
	return Cell{Text: strings.TrimPrefix(strconv.FormatFloat(value, 'f', -1, bits), "NaN"), Shape: Number}
}
