package web

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Charts are drawn in a box of 100 by 100, from its top left, and stretched to fit.
const box = 100

// leastScoreRange keeps the noise of a steady score from looking like a swing.
const leastScoreRange = 4

type scale struct{ low, high float64 }

func (s scale) y(value number) float64 { return box - box*(float64(value)-s.low)/(s.high-s.low) }

// extent is false for a series without a value.
func extent(points []point) (s scale, known bool) {
	s = scale{math.Inf(1), math.Inf(-1)}
	for _, p := range points {
		for _, value := range []*number{p.Value, p.Second} {
			if value != nil {
				s, known = scale{min(s.low, float64(*value)), max(s.high, float64(*value))}, true
			}
		}
	}
	return s, known
}

func (s scale) atLeast(size float64) scale {
	if short := size - (s.high - s.low); short > 0 {
		low := max(0, s.low-short/2)
		return scale{low, low + size}
	}
	return s
}

// rounded widens a scale to whole steps of 1, 2 or 5 times a power of ten.
func (s scale) rounded() (wider scale, step float64) {
	rough := (s.high - s.low) / 4
	power := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step = factor * power; step >= rough {
			break
		}
	}
	return scale{math.Floor(s.low/step) * step, math.Ceil(s.high/step) * step}, step
}

// ticks labels each step of the rounded scale.
func (s scale) ticks(spell func(*number) string) (wider scale, ticks []mark) {
	s, step := s.rounded()
	for i := range int(math.Round((s.high-s.low)/step)) + 1 {
		tick := number(s.low + float64(i)*step)
		ticks = append(ticks, mark{hundredths(s.y(tick)), spell(&tick)})
	}
	return s, ticks
}

// line joins neighbouring values. A gap stays a gap, and a lone value is a dot.
func line(points []point, s scale, value func(point) *number) string {
	var path strings.Builder
	for i, p := range points {
		if value(p) == nil {
			continue
		}
		x, y := box*(float64(i)+0.5)/float64(len(points)), s.y(*value(p))
		if i == 0 || value(points[i-1]) == nil {
			fmt.Fprintf(&path, "M%.2f %.1fh0", x, y)
		} else {
			fmt.Fprintf(&path, "L%.2f %.1f", x, y)
		}
	}
	return path.String()
}

func firstValue(p point) *number  { return p.Value }
func secondValue(p point) *number { return p.Second }

func sparkline(points []point) string {
	s, _ := extent(points)
	return line(points, s.atLeast(leastScoreRange), firstValue)
}

type chart struct {
	Title, Line, SecondLine string
	From, To                *moment
	Dots                    []dot // the values without a neighbour
	Ticks                   []mark
	Steps                   []mark
	StepWidth               float64
}

type dot struct{ X, Y float64 }

// mark is a label at a place along one axis.
type mark struct {
	At    float64
	Label string
}

// Chart draws a series in one of the units points, ms or plain. It is nil without a value.
func (p *page) Chart(title, unit string, points []point) *chart {
	s, known := extent(points)
	if !known {
		return nil
	}
	spell := (*number).Plain
	switch unit {
	case "points":
		s = s.atLeast(leastScoreRange)
	case "ms":
		s, spell = scale{0, max(s.high, 4)}, (*number).Ms
	default:
		if s = s.atLeast(s.high / 50); s.high == s.low {
			s.high++
		}
	}
	s, ticks := s.ticks(spell)
	c := &chart{
		Title: title, Ticks: ticks, Line: line(points, s, firstValue), SecondLine: line(points, s, secondValue),
		From: points[0].At, To: points[len(points)-1].At, StepWidth: box / float64(len(points)),
	}
	for i, p := range points {
		if p.Value != nil && (i == 0 || points[i-1].Value == nil) && (i+1 == len(points) || points[i+1].Value == nil) {
			c.Dots = append(c.Dots, dot{(float64(i) + 0.5) * c.StepWidth, s.y(*p.Value)})
		}
		label := p.At.Day() + ": " + spell(p.Value)
		if p.Second != nil {
			label += " and " + spell(p.Second)
		}
		c.Steps = append(c.Steps, mark{hundredths(float64(i) * c.StepWidth), label})
	}
	return c
}

// segment is a part of a day's bar in the strip.
type segment struct {
	Class       string
	Top, Height float64
}

// leastSegment keeps one failure among hundreds of checks visible.
const leastSegment = 0.08

// Segments stack the day's failed, missed and passed checks from the top.
func (d checkDay) Segments() []segment {
	parts := []segment{{Class: "failed", Height: float64(d.Failed)}, {Class: "missed"}, {Class: "passed", Height: float64(d.Passed)}}
	if d.Missed != nil {
		parts[1].Height = float64(*d.Missed)
	}
	least := leastSegment * (parts[0].Height + parts[1].Height + parts[2].Height)
	var segments []segment
	var total float64
	for _, part := range parts {
		if part.Height > 0 {
			segments = append(segments, segment{part.Class, total, max(part.Height, least)})
			total += max(part.Height, least)
		}
	}
	for i, s := range segments {
		segments[i].Top, segments[i].Height = math.Round(box*s.Top/total), math.Round(box*s.Height/total)
	}
	return segments
}

func (d checkDay) Summary() string {
	text := d.Start.Day() + ": " + strconv.Itoa(d.Passed) + " passed, " + strconv.Itoa(d.Failed) + " failed"
	if d.Missed == nil {
		return text + ", no schedule"
	}
	return text + ", " + d.Missed.Count() + " missed"
}
