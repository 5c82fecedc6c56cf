package files

import (
	"context"
	"fmt"
	"hash/maphash"
	"regexp"
	"slices"
	"strings"

	"assay/ingest/files/cell"
	"assay/ingest/files/records"
	"assay/internal/domain/fact"
)

const (
	sampledRows = 100 // are searched for times in the columns that are not read
	maxKeysKept = 1 << 20
)

var (
	timeHeading = regexp.MustCompile(`(?i:date|time|epoch|unix|when|(^|[ _-])(at|on|day)$)|[a-z]At$`)
	// exportedTimes are figures in the export of entities, whose rows describe the present.
	exportedTimes = []string{"first_seen_at", "last_checked_at"}
)

// fileScan holds what only the whole file shows, such as its decimal mark and its order of dates.
type fileScan struct {
	numbers cell.Numbers
	order   cell.DateOrder
	dated   bool // the file has a column for the time
}

// scanFile reads the file once without storing anything. Its error refuses the whole file.
func scanFile(ctx context.Context, job *importJob, columns []Column) (*fileScan, error) {
	content, err := job.again()
	if err != nil {
		return nil, err
	}
	reader, err := job.records(content, job.wanted(columns))
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	s := &fileScan{numbers: cell.Numbers{Declared: job.decimal, Separator: reader.Layout().Separator}}
	dates := cell.Dates{Latest: job.Now.Add(fact.MaxLead)}
	var unreadTimes string
	keys := keySet{seed: maphash.MakeSeed(), seen: map[uint64]bool{}}
	for rows := 0; ctx.Err() == nil; rows++ {
		record, err := reader.Next()
		if err != nil {
			break // the reading proper meets any fault again, and keeps the rows before it
		}
		if record.Broken != "" {
			continue
		}
		s.observe(columns, record.Cells, &dates)
		if !s.dated && unreadTimes == "" && rows < sampledRows {
			unreadTimes = columnOfTimes(reader)
		}
		if !s.dated && unreadTimes != "" && !job.at.IsZero() && keys.repeats(columns, record.Cells) {
			return nil, fmt.Errorf("the column %s holds times, and without it line %d repeats an earlier row's key: name it at, or remove it", unreadTimes, record.Line)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if unreadTimes != "" && !s.dated && job.at.IsZero() {
		return nil, fmt.Errorf("the column %s holds times, and none is named at: give it that name if it dates the rows, or else pass --at", unreadTimes)
	}
	if job.dates == "" {
		s.order, err = dates.Order()
		if err != nil {
			return nil, err
		}
	}
	return s, s.numbers.Unsettled()
}

func (s *fileScan) observe(columns []Column, cells []records.Cell, dates *cell.Dates) {
	for i := range columns {
		switch column, c := &columns[i], cells[i]; {
		case c.Absent:
		case column.holds == holdsNumber && c.Shape == records.Text:
			s.numbers.Observe(c.Text)
		case column.holds == holdsTime:
			s.dated = s.dated || column.Name == atColumn.Name || column.Name == clockColumn.Name
			dates.Observe(c.Text)
		}
	}
}

// keySet has the hashes of the first rows' keys.
type keySet struct {
	seed maphash.Seed
	seen map[uint64]bool
}

func (k keySet) repeats(columns []Column, cells []records.Cell) bool {
	var key strings.Builder
	for i, column := range columns {
		if column.Key {
			key.WriteString(cells[i].Text + "\x00")
		}
	}
	hash := maphash.String(k.seed, key.String())
	repeated := k.seen[hash]
	if len(k.seen) < maxKeysKept {
		k.seen[hash] = true
	}
	return repeated
}

// columnOfTimes names, in quotes, an unknown column in which the current row has a time. A bare number needs a name to match.
func columnOfTimes(reader records.Reader) string {
	for name, c := range reader.Others() {
		_, notNumber := cell.Float(c.Text)
		if (notNumber != nil || timeHeading.MatchString(name)) && cell.LooksLikeTime(c.Text) && !slices.Contains(exportedTimes, name) {
			return cell.Quote(name)
		}
	}
	return ""
}
