package main

import (
	"cmp"
	"fmt"
	"log"
	"math"
	"slices"
	"strings"
	"time"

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

// target bounds a ratio, or a figure that has no baseline. Its zero value is none.
type target struct {
	bound float64
	upper bool
}

func atLeast(bound float64) target { return target{bound: bound} }
func atMost(bound float64) target  { return target{bound: bound, upper: true} }

func (t target) cells(value float64, format func(float64) string) (wanted, verdict string) {
	if t.bound == 0 {
		return "", ""
	}
	wanted, met := "≥ ", value >= t.bound
	if t.upper {
		wanted, met = "≤ ", value <= t.bound
	}
	if met {
		return wanted + format(t.bound), "met"
	}
	return wanted + format(t.bound), "**missed**"
}

func formatRatio(ratio float64) string {
	if ratio < 0.3 {
		return "1/" + unit("").format(1/ratio)
	}
	return times.format(ratio)
}

// table is rows of Markdown.
type table []string

func (t *table) add(work, ours, baseline, ratio, wanted, verdict string) {
	*t = append(*t, "| "+strings.Join([]string{work, ours, baseline, ratio, wanted, verdict}, " | ")+" |\n")
	log.Print((*t)[len(*t)-1])
}

// compare holds Assay's figure over its baseline's to a target.
func (t *table) compare(work string, u unit, ours, baseline float64, goal target) {
	wanted, verdict := goal.cells(ours/baseline, formatRatio)
	t.add(work, u.format(ours), u.format(baseline), formatRatio(ours/baseline), wanted, verdict)
}

// state holds a figure itself to a target.
func (t *table) state(work string, u unit, ours float64, goal target) {
	wanted, verdict := goal.cells(ours, u.format)
	t.add(work, u.format(ours), "", "", wanted, verdict)
}

func (t *table) skip(work, remedy string) { t.add(work, "", "", "", "", "not measured: "+remedy) }

func (t table) markdown(heading, ours, baseline string) string {
	if len(t) == 0 {
		return ""
	}
	return fmt.Sprintf("### %s\n\n| Work | %s | %s | Ratio | Target | |\n|---|---|---|---|---|---|\n%s\n", heading, ours, baseline, strings.Join(t, ""))
}

// sizeResults is what was measured at one size. A figure that was not is zero.
type sizeResults struct {
	table
	share             float64
	windows, snapshot time.Duration
	memory            uint64
}

func (r *sizeResults) megabytes() float64 { return float64(r.memory) / 1e6 }

func (r *sizeResults) name() string {
	if r.share == 1 {
		return "Full size"
	}
	return fmt.Sprintf("%v of full size", r.share)
}

type report []*sizeResults

func (r report) String() string {
	if len(r) == 0 {
		return ""
	}
	var text strings.Builder
	for _, size := range r {
		rows := slices.Clone(size.table)
		if size.memory > 0 {
			rows.state("memory of `serve` at its peak", megabytes, size.megabytes(), atMost(1000))
		}
		text.WriteString(rows.markdown(size.name(), "Assay", "Baseline"))
	}
	bySize := func(a, b *sizeResults) int { return cmp.Compare(a.share, b.share) }
	small, large := slices.MinFunc(r, bySize), slices.MaxFunc(r, bySize)
	var growth table
	grew := func(work string, u unit, from, to float64) {
		if from > 0 && to > 0 && large.share > small.share {
			growth.compare(work, u, to, from, atMost(math.Round(1.2*large.share/small.share*100)/100))
		}
	}
	grew("every 30-day window", seconds, small.windows.Seconds(), large.windows.Seconds())
	grew("a full new snapshot, from nothing", seconds, small.snapshot.Seconds(), large.snapshot.Seconds())
	grew("memory of `serve`", megabytes, small.megabytes(), large.megabytes())
	return text.String() + growth.markdown("Growth", large.name(), small.name())
}
