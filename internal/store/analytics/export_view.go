package analytics

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/clickhouse"
)

// View is one of the analysts' views, to be exported as it is.
type View struct {
	Name string // one of clickhouse.AnalystViews
	// IDs, From and To pick rows as in a Selection, where the view has the columns for it. A zero time is no bound.
	// A view of a past moment takes To for that moment.
	IDs      []fact.ID
	From, To time.Time
}

// ViewColumn is a row of a view's description.
type ViewColumn struct{ Name, Type string }

// OfMoment tells whether the view needs a moment.
func (v View) OfMoment() bool { return strings.HasSuffix(v.Name, "_as_of") }

func (v View) source() string {
	if v.OfMoment() {
		return v.Name + `(t = ` + literal(v.To) + `)`
	}
	return v.Name
}

// Describe is a query that gives the view's ViewColumns.
func (v View) Describe() string { return `DESCRIBE (SELECT * FROM ` + v.source() + `)` }

// Export gives a fact.Refusal for a filter that the view has no column for.
func (v View) Export(columns []ViewColumn) (Export, error) {
	e := Export{columns: []string{"*"}, from: v.source() + ` WHERE true`, Parameters: map[string]string{}}
	for _, c := range columns {
		switch strings.NewReplacer("LowCardinality(", "", "Nullable(", "", ")", "").Replace(c.Type) {
		case "String":
			e.texts = append(e.texts, "`"+c.Name+"`")
		case "Array(String":
			e.lists = append(e.lists, "`"+c.Name+"`")
		}
	}
	has := func(name string) bool {
		return slices.ContainsFunc(columns, func(c ViewColumn) bool { return c.Name == name })
	}
	if len(v.IDs) > 0 {
		if !has("entity") {
			return e, fact.Refuse("%s has no column entity to filter by", v.Name)
		}
		e.Parameters["hashes"] = hashList(v.IDs)
		e.from += ` AND sipHash64(entity) IN {hashes:Array(UInt64)}`
	}
	for _, bound := range []struct {
		name, test string
		at         time.Time
	}{{"from", ">=", v.From}, {"to", "<", v.To}} {
		if bound.at.IsZero() || v.OfMoment() {
			continue
		}
		if !has("at") {
			return e, fact.Refuse("%s has no column at: leave out from and to", v.Name)
		}
		e.Parameters[bound.name] = strconv.FormatInt(bound.at.UnixMilli(), 10)
		e.from += ` AND at ` + bound.test + ` fromUnixTimestamp64Milli({` + bound.name + `:Int64})`
	}
	return e, nil
}

// hashList spells the ids' hashes as the value of a parameter.
func hashList(ids []fact.ID) string {
	return "[" + strings.Join(clickhouse.Mapped(ids, func(id fact.ID) string { return strconv.FormatUint(clickhouse.HashOf(id), 10) }), ",") + "]"
}
