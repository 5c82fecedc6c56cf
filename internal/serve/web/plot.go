package web

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// freeWidth is the part of the plot's width that is kept for free models, which a logarithmic axis cannot place.
const freeWidth = 6

// plot is rating against price.
type plot struct {
	Dots            []plotDot
	Frontier        string
	Ratings, Prices []mark
	Unpriced        int
}

type plotDot struct {
	dot
	ID, Name, Summary    string
	OnFrontier, Labelled bool
}

// LabelAnchor keeps a label inside the plot. A frontier has no dots above or left of it.
func (d plotDot) LabelAnchor() string {
	const letterWidth = 0.7 // in percent of the plot
	if d.X+2 < letterWidth*float64(len(d.Name)) {
		return "start"
	}
	return "end"
}

// Plot is nil unless two rated models have a price.
func (p *page) Plot() *plot {
	priced := slices.DeleteFunc(slices.Clone(p.Leaderboard.Nodes), func(n place) bool { return n.Entity.UsdPerMillionTokens == nil })
	if len(priced) < 2 {
		return nil
	}
	slices.SortStableFunc(priced, func(a, b place) int {
		return cmp.Or(cmp.Compare(*a.Entity.UsdPerMillionTokens, *b.Entity.UsdPerMillionTokens), cmp.Compare(b.Rank, a.Rank))
	})
	x, prices := priceAxis(priced)
	ratings := scale{0, 100}
	drawn := &plot{Prices: prices, Unpriced: len(p.Leaderboard.Nodes) - len(priced)}
	for value := number(0); value <= 100; value += 25 {
		drawn.Ratings = append(drawn.Ratings, mark{ratings.y(value), value.Count()})
	}
	var frontier strings.Builder
	for _, n := range priced {
		price := n.Entity.UsdPerMillionTokens
		d := plotDot{
			dot: dot{hundredths(x(*price)), hundredths(ratings.y(*n.Rating.Value))}, ID: n.Entity.ID, Name: withoutVendor(n.Entity.Title()), OnFrontier: n.OnPriceFrontier,
			Summary: fmt.Sprintf("%s: rating %s, %s", n.Entity.Title(), n.Rating.Value.Points(), price.USD()),
		}
		if d.OnFrontier && frontier.Len() == 0 {
			fmt.Fprintf(&frontier, "M%v %v", d.X, d.Y)
		} else if d.OnFrontier {
			fmt.Fprintf(&frontier, "H%vV%v", d.X, d.Y)
		}
		drawn.Dots = append(drawn.Dots, d)
	}
	drawn.Frontier = frontier.String()
	labelFrontier(drawn.Dots)
	return drawn
}

// withoutVendor shortens a catalogue's name such as "Acme: Large 2".
func withoutVendor(name string) string {
	_, model, _ := strings.Cut(name, ": ")
	return cmp.Or(model, name)
}

// priceAxis spans whole powers of ten. The places are in the order of their prices.
func priceAxis(priced []place) (x func(number) float64, marks []mark) {
	power := func(n place) float64 { return math.Log10(float64(*n.Entity.UsdPerMillionTokens)) }
	firstPaid := slices.IndexFunc(priced, func(n place) bool { return n.Entity.UsdPerMillionTokens.Positive() })
	low, high, left := 0.0, 1.0, 0.0
	if firstPaid >= 0 {
		low = math.Floor(power(priced[firstPaid]))
		high = max(low+1, math.Ceil(power(priced[len(priced)-1])))
	}
	if firstPaid != 0 {
		left, marks = 2*freeWidth, []mark{{0, "free"}}
	}
	x = func(price number) float64 {
		if price <= 0 {
			return 0
		}
		return left + (box-left)*(math.Log10(float64(price))-low)/(high-low)
	}
	for exponent := low; exponent <= high; exponent++ {
		price := number(math.Pow(10, exponent))
		marks = append(marks, mark{hundredths(x(price)), price.USD()})
	}
	return x, marks
}

// labelFrontier names the frontier's dots from the best down, leaving out any whose name would touch the last.
func labelFrontier(dots []plotDot) {
	const lineHeight = 6
	last := math.Inf(-1)
	for i := range slices.Backward(dots) {
		if dots[i].OnFrontier && dots[i].Y-last >= lineHeight {
			dots[i].Labelled, last = true, dots[i].Y
		}
	}
}

func hundredths(value float64) float64 { return math.Round(value*100) / 100 }
