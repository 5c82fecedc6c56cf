package files

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf8"

	"assay/internal/domain/fact"
)

const maxCases = 1_000_000

// evidenceDetails starts from the details column, which an export or a stored record has. The other columns outrank it.
func evidenceDetails(r *Row, t fact.EvidenceType) (d fact.EvidenceDetails) {
	given := givenDetails(r)
	prose := func(column string) string { return r.Prose(column, fact.MaxDescriptionLength) }
	switch {
	case t == fact.PublisherDocumented:
		d.Documentation = given.Documentation
	case t == fact.ConnectionChecked:
		c := cmp.Or(given.Connection, &fact.Connection{})
		readInto(r, &c.Client, "client", r.Label)
		readInto(r, &c.Protocol, "protocol", r.Label)
		readInto(r, &c.Capability, "capability", r.Label)
		readInto(r, &c.Tools, "tools", r.List)
		d.Connection = c
	case t == fact.ThirdPartyBenchmark:
		b := cmp.Or(given.Benchmark, &fact.OutsideResult{})
		readInto(r, &b.Publisher, "publisher", r.Label)
		readInto(r, &b.PublishedAt, "published_at", r.Time)
		readInto(r, &b.Benchmark, "benchmark", r.Label)
		readInto(r, &b.Setup, "setup", prose)
		readInto(r, &b.Result, "result", r.Label)
		readInto(r, &b.OutOf, "out_of", r.Label)
		d.Benchmark = b
	case t == fact.VendorReported:
		c := cmp.Or(given.Claim, &fact.VendorReport{})
		readInto(r, &c.Claim, "claim", prose)
		readInto(r, &c.Sample, "sample", prose)
		d.Claim = c
	case t.IsRun():
		d.Run = taskRun(r, given.Run)
	}
	return d
}

func givenDetails(r *Row) (d fact.EvidenceDetails) {
	text := r.raw("details").Text
	if !strings.HasPrefix(text, "{") {
		if text != "" {
			r.Refuse("details", "it must be a JSON object, as an export has it")
		}
		return d
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&d); err != nil || !utf8.ValidString(text) {
		r.Refuse("details", "it is not as an export has it: %v", err)
	}
	if run := d.Run; run != nil && (min(run.CasesRun, run.CasesPassed) < 0 || run.CasesRun > maxCases) {
		r.Refuse("details", "a run has from 0 to %d cases", maxCases)
	}
	r.textBytes += len(text)
	return d
}

func readInto[V any](r *Row, field *V, column string, read func(string) V) {
	if r.states(column) {
		*field = read(column)
	}
}

func taskRun(r *Row, given *fact.TaskRun) *fact.TaskRun {
	cases := func(column string) int {
		count, found := r.optionalWhole(column, maxCases)
		if !found {
			r.Refuse(column, "a task run needs it")
		}
		return int(count)
	}
	run := cmp.Or(given, &fact.TaskRun{})
	readInto(r, &run.Fixture, "fixture", r.Label)
	readInto(r, &run.FixtureVersion, "fixture_version", r.Label)
	readInto(r, &run.Environment, "environment", r.Label)
	if given == nil {
		run.CasesRun, run.CasesPassed = cases("cases_run"), cases("cases_passed")
	}
	readInto(r, &run.CasesRun, "cases_run", cases)
	readInto(r, &run.CasesPassed, "cases_passed", cases)
	readInto(r, &run.Approval, "approval", r.Label)
	readInto(r, &run.Verifier, "verifier", r.Label)
	readInto(r, &run.AuthorRun, "author_run", r.Bool)
	readInto(r, &run.SpendUSD, "spend_usd", func(column string) string {
		if spend, metered := r.optionalNumber(column, 1e9); metered {
			return strconv.FormatFloat(spend, 'f', -1, 64)
		}
		return ""
	})
	return run
}
