package notice

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"assay/internal/domain/fact"
	"assay/internal/domain/payment"
	"assay/internal/domain/service"
)

// Outside text is cut to these lengths, in characters.
const maxValueLength, maxSubjectLength = 300, 1500

var summaries = map[fact.ChangeType]string{
	fact.ChangeAdded:       "was added",
	fact.ChangeRemoved:     "is no longer shown",
	fact.ChangeAdmitted:    "was admitted",
	fact.ChangeFailing:     "failed a check",
	fact.ChangePassing:     "passed a check again",
	fact.ChangeOptedOut:    "is no longer checked, because its host opted out",
	fact.ChangeOptOutEnded: "is checked again, because its host's opt-out ended",
	fact.ChangeTerms:       "changed its payment terms",
	fact.ChangeTools:       "changed its tools",
	fact.ChangeDocument:    "changed a document",
	fact.ChangeFlagRaised:  "was flagged",
	fact.ChangeFlagCleared: "is no longer flagged",
	fact.ChangeScore:       "has a new score",
	fact.ChangeRebalance:   "An index chose its members",
	fact.ChangeCorrected:   "had facts corrected",
	fact.ChangeCutOff:      "Assay can reach no host, so its checks count as missed",
	fact.ChangeReconnected: "Assay reaches hosts again",
}

// OfChange words a change of the feed. about has its entity, provider and link.
func OfChange(c fact.Change, about Event) Event {
	e := about
	e.Type, e.At, e.Summary, e.Subject = c.Type, c.At, cmp.Or(summaries[c.Type], "changed"), oneLine(c.Subject, maxValueLength)
	switch {
	case c.Type == fact.ChangeTools:
		e.Subject = oneLine(c.Detail, maxSubjectLength)
	case c.Type == fact.ChangeScore:
		e.Values = []Value{{Name: "score", Old: scoreText(c.ScoreBefore), New: scoreText(c.ScoreAfter)}}
	case c.Type == fact.ChangeFailing && service.Explain(c.Detail) != c.Detail:
		e.Reason, e.Summary = c.Detail, e.Summary+": "+service.Explain(c.Detail)
	case c.Detail != "" && c.Type != fact.ChangePassing:
		e.Values = []Value{{Name: "detail", New: oneLine(c.Detail, maxValueLength)}}
	}
	return e
}

func scoreText(score *float64) string {
	if score == nil {
		return "unrated"
	}
	return strconv.FormatFloat(*score, 'f', 1, 64)
}

func oneLine(text string, characters int) string {
	return fact.Clip(strings.Join(strings.Fields(text), " "), characters)
}

// TermsValues gives the old and the new of each thing that differs between two sets of terms.
func TermsValues(before, after fact.Terms, networks *payment.Networks) []Value {
	several := slices.ContainsFunc(slices.Concat(before.Offers, after.Offers), func(o fact.Offer) bool { return o.Network != after.Offers[0].Network })
	var values []Value
	add := func(name string, of func(fact.Offer) string) {
		texts := func(offers []fact.Offer) (all []string) {
			for _, o := range offers {
				text := of(o)
				if several && text != o.Network {
					text += " on " + o.Network
				}
				all = append(all, text)
			}
			return all
		}
		if v := (Value{name, onlyIn(texts(before.Offers), texts(after.Offers)), onlyIn(texts(after.Offers), texts(before.Offers))}); v.Old+v.New != "" {
			values = append(values, v)
		}
	}
	for _, change := range after.Changes {
		switch change {
		case fact.PriceChanged:
			add("price", func(o fact.Offer) string {
				cost, _ := networks.CostOf(o)
				return cost.Amount + " " + cost.Unit
			})
		case fact.RecipientChanged:
			add("recipient", func(o fact.Offer) string { return cmp.Or(o.PayTo, "a new one for each request") })
		case fact.TokenChanged:
			add("token", func(o fact.Offer) string { return o.Asset })
		case fact.SchemeChanged:
			add("scheme", func(o fact.Offer) string { return o.Scheme })
		case fact.VersionChanged:
			values = append(values, Value{"x402 version", strconv.Itoa(int(before.Version)), strconv.Itoa(int(after.Version))})
		case fact.NetworkAdded:
			values = append(values, Value{Name: "network added", New: onlyIn(networksOf(after), networksOf(before))})
		case fact.NetworkRemoved:
			values = append(values, Value{Name: "network removed", Old: onlyIn(networksOf(before), networksOf(after))})
		}
	}
	return values
}

func networksOf(t fact.Terms) (networks []string) {
	for _, o := range t.Offers {
		networks = append(networks, o.Network)
	}
	return networks
}

// onlyIn joins the texts that others lacks.
func onlyIn(texts, others []string) string {
	texts = slices.DeleteFunc(texts, func(text string) bool { return slices.Contains(others, text) })
	slices.Sort(texts)
	return oneLine(strings.Join(slices.Compact(texts), ", "), maxValueLength)
}
