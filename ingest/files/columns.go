package files

import (
	"cmp"

	"assay/ingest/files/records"
)

// Column is one column of a tabular kind.
type Column struct {
	Name     string
	Synonyms []string
	Required bool
	Key      bool // part of the fact's key, which is all that a retraction reads

	fallbacks []string // further names, which count only where no column has one of the others
	holds     valueType
	alsoValue bool   // a key column that can be corrected
	storedAs  string // its name in the table, if that is another
}

// valueType marks the columns whose spelling the whole file settles.
type valueType uint8

const (
	holdsNumber valueType = iota + 1
	holdsTime
)

func (c Column) storedName() string { return cmp.Or(c.storedAs, c.Name) }

func (c Column) required() Column {
	c.Required = true
	return c
}

var (
	entityColumn = Column{Name: "entity", Synonyms: []string{"entity_id"}, Required: true, Key: true}
	atColumn     = Column{
		Name: "at", Synonyms: []string{"date", "timestamp", "datetime"}, Key: true, holds: holdsTime,
		fallbacks: []string{
			"observed_at", "checked_at", "measured_at", "recorded_at", "collected_at", "fetched_at", "as_of", "snapshot_date", "ts",
			"at_utc", "date_utc", "timestamp_utc", "datetime_utc",
		},
	}
	requiredAtColumn = atColumn.required()
	// clockColumn has the time of day beside a date, and stands in for `at` without one. Every kind has it.
	clockColumn = Column{Name: "time", Synonyms: []string{"time_of_day", "time_utc"}, Key: true, holds: holdsTime}
)

// wanted is what the file's header must or may have.
func (j *importJob) wanted(columns []Column) []records.Column {
	wanted := make([]records.Column, len(columns))
	for i, c := range columns {
		wanted[i] = records.Column{
			Name: c.Name, Synonyms: c.Synonyms, Fallbacks: c.fallbacks, Required: c.Required && (c.Key || !j.correcting()), Time: c.holds == holdsTime,
		}
		if c.Name == atColumn.Name {
			wanted[i].Required, wanted[i].Or = c.Required && j.at.IsZero(), clockColumn.Name
		}
	}
	return wanted
}
