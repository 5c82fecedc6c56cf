package analytics

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/store/facts"
)

// Export is a table for ClickHouse itself to write out, through its HTTP port.
type Export struct {
	columns    []string
	texts      []string // the columns that hold text from outside
	lists      []string // the columns that hold lists of it
	from       string
	Parameters map[string]string
	probes     *Selection // nil unless it is of probes

	View *View // if set, the rest is still to be made from its columns
}

// SQL is the export's query. For a spreadsheet it joins lists with |, and puts an apostrophe before
// text that would be read as a formula. Text that only looks guarded gets one too, so an import can always take one off.
func (e Export) SQL(spreadsheet bool) string {
	rows := `SELECT ` + strings.Join(e.columns, ", ") + ` FROM ` + e.from
	if !spreadsheet || len(e.texts)+len(e.lists) == 0 {
		return rows
	}
	const inert = `if(match(%[1]s, '^''*([\\t\\r\\n]|\\s*[-=+@＝＋－＠])'), concat('''', %[1]s), %[1]s) AS %[2]s`
	const joined = `if(arrayExists(item -> match(item, '^\\[|\\|'), %[1]s), toJSONString(%[1]s), arrayStringConcat(%[1]s, '|'))`
	var replaced []string
	for _, name := range e.texts {
		replaced = append(replaced, fmt.Sprintf(inert, "exported."+name, name))
	}
	for _, name := range e.lists {
		replaced = append(replaced, fmt.Sprintf(inert, fmt.Sprintf(joined, "exported."+name), name))
	}
	return `SELECT * REPLACE (` + strings.Join(replaced, ", ") + `) FROM (` + rows + `) AS exported`
}

// Selection picks facts with From ≤ at < To: of the ids, or of every entity with none.
type Selection struct {
	IDs         []fact.ID
	From, To    time.Time
	Unbounded   bool // neither end was asked for
	WithDeleted bool // also the facts of entities that are deleted now
}

// notDeleted leaves out the entities that are deleted in the current generation, under all their ids.
const notDeleted = ` AND entity_hash GLOBAL NOT IN (
	SELECT sipHash64(arrayJoin(arrayPushFront(aliases, entity))) FROM (
		SELECT entity, aliases, status FROM derived_profiles
		WHERE base = (SELECT any(base) FROM current_generation) AND generation <= (SELECT any(number) FROM current_generation)
		ORDER BY generation DESC LIMIT 1 BY entity_hash)
	WHERE status = 'deleted')`

func (s Selection) export(view, order string, columns, texts []string) Export {
	e := Export{columns: columns, texts: texts, Parameters: map[string]string{
		"from": strconv.FormatInt(s.From.UnixMilli(), 10), "to": strconv.FormatInt(s.To.UnixMilli(), 10),
	}}
	e.from = view + ` WHERE at >= fromUnixTimestamp64Milli({from:Int64}) AND at < fromUnixTimestamp64Milli({to:Int64})`
	if !s.WithDeleted {
		e.from += notDeleted
	}
	// Only one entity's facts are sorted: sorting everyone's would hold them all in memory.
	if len(s.IDs) > 0 {
		e.Parameters["hashes"] = hashList(s.IDs)
		e.from += ` AND entity_hash IN {hashes:Array(UInt64)} ORDER BY ` + order
	}
	return e
}

// ExportSignals gives raw readings.
func ExportSignals(s Selection) Export {
	return s.export(facts.Readings.InForce, "signal, at", strings.Fields("entity signal value at corrected"), []string{"signal"})
}

// ExportProbes gives checks.
func ExportProbes(s Selection) Export {
	e := s.export(facts.Probes.InForce, "at, location",
		strings.Fields("entity at passed status latency_ms method verb location reason corrected protocols"), strings.Fields("method verb location reason"))
	e.probes = &s
	return e
}

// ExportEvidence gives the ledger.
func ExportEvidence(s Selection) Export {
	return s.export(facts.Evidence.InForce, "at, source, record_id",
		strings.Fields("entity at type origin source record_id source_url version endpoint task details corrected"),
		strings.Fields("source record_id source_url version endpoint task"))
}

// ExportEntities gives every entity with its current figures.
func ExportEntities() Export {
	return Export{
		columns: append([]string{"e.entity AS entity", "e.kind AS kind", "e.name AS name"}, strings.Fields(`
			description url version status tags provider sources aliases first_seen_at score rank adoption quality momentum community efficiency
			health last_checked_at passed failed expected missed pass_rate pass_rate_lower_bound latency_p50_ms latency_p95_ms price_usd price_per price_source`)...),
		texts: strings.Fields("name description url version provider price_per"),
		lists: strings.Fields("tags sources aliases"),
		from: `entities AS e LEFT JOIN scores AS s ON s.entity = e.entity LEFT JOIN windows AS w ON w.entity = e.entity
			LEFT JOIN (SELECT entity, usd AS price_usd, per AS price_per, source AS price_source FROM prices) AS p ON p.entity = e.entity
			ORDER BY entity SETTINGS join_use_nulls = 1`,
	}
}

// ExportReport gives the figures of one revision.
func ExportReport(week string, revision uint32) Export {
	return Export{
		columns: strings.Fields("week revision section key metric value denominator previous"), texts: []string{"key", "metric"},
		from:       `report_figures WHERE week = {week:String} AND revision = {revision:UInt32}`,
		Parameters: map[string]string{"week": week, "revision": fmt.Sprint(revision)},
	}
}

// MarkedSimulated is a query with a last column that says so.
func MarkedSimulated(sql string) string { return `SELECT *, true AS simulated FROM (` + sql + `)` }
