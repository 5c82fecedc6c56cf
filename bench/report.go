package main

import (
	"fmt"
	"log"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"
)

type unit string

const (
	seconds      unit = " s"
	milliseconds unit = " ms"
	bytesUnit    unit = " bytes"
	megabytes    unit = " MB"
	coresUnit    unit = " cores"
	times        unit = "×"
)

func perSecond(what string) unit { return unit(" " + what + "/s") }

// format keeps three digits, which is more than two runs agree on.
func (u unit) format(value float64) string {
	return message.NewPrinter(language.English).Sprint(number.Decimal(value, number.Precision(3))) + string(u)
}

func formatRatio(ratio float64) string {
	if ratio < 0.3 {
		return "1/" + unit("").format(1/ratio)
	}
	return times.format(ratio)
}

// table is rows of Markdown.
type table []string

func (t *table) add(work, ours, baseline, ratio string) {
	row := "| " + strings.Join([]string{work, ours, baseline, ratio}, " | ") + " |\n"
	*t = append(*t, row)
	log.Print(row)
}

// compare adds Assay's figure beside a baseline's.
func (t *table) compare(work string, u unit, ours, baseline float64) {
	t.add(work, u.format(ours), u.format(baseline), formatRatio(ours/baseline))
}

// state adds a figure that has no baseline.
func (t *table) state(work string, u unit, ours float64) { t.add(work, u.format(ours), "", "") }

func (t *table) skip(work, remedy string) { t.add(work, "", "not measured: "+remedy, "") }

// sizeResults is what was measured at one size.
type sizeResults struct {
	table
	share    float64
	entities int
	memory   uint64 // the peak of `serve` in bytes, or 0 if it did not run
}

func (r *sizeResults) name() string {
	if r.share == 1 {
		return "Full size"
	}
	return fmt.Sprintf("%v times the full size", r.share)
}

type report []*sizeResults

func (r report) String() string {
	var text strings.Builder
	var smaller *sizeResults
	for _, size := range r {
		rows := slices.Clone(size.table)
		if size.memory > 0 {
			rows.state("memory of `serve` at its peak", megabytes, float64(size.memory)/1e6)
			if smaller != nil && smaller.entities < size.entities {
				further := (float64(size.memory) - float64(smaller.memory)) / float64(size.entities-smaller.entities)
				rows.state("the same, for each entity more than the size before has", bytesUnit, further)
			}
			smaller = size
		}
		if len(rows) > 0 {
			fmt.Fprintf(&text, "### %s\n\n| Work | Assay | Baseline | Ratio |\n|---|---|---|---|\n%s\n", size.name(), strings.Join(rows, ""))
		}
	}
	return text.String()
}
