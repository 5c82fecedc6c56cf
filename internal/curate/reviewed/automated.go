package reviewed

import (
	"context"
	"strings"
	"unicode/utf8"

	"assay/internal/domain/fact"
	"assay/internal/domain/page"
	"assay/internal/store"
	"assay/internal/store/facts"
)

// fewestQuotedWords keeps a model from resting a statement on a word that any page has.
const fewestQuotedWords = 3

// Requoter looks in a page for words that still support a statement.
type Requoter struct {
	Name string
	// Find gives "" if there are none. It gives answered false if it could not tell, and is then asked again at the next reading.
	Find func(ctx context.Context, s fact.Statement, text string) (quote string, answered bool)
}

// Settle ends the reviews that need no person, of the statements that cite a page that was just read.
// It never changes a statement's values. requoter may be nil.
func Settle(ctx context.Context, st *store.Store, check fact.DocumentCheck, text string, requoter *Requoter) error {
	history, err := historyOf(ctx, st, check.Entity, check.At)
	if err != nil {
		return err
	}
	var steps []fact.Statement
	for _, topic := range fact.Topics {
		s := history.Current(topic)
		if s == nil || s.State != fact.UnderReview || pageOf(s.URL) != check.URL {
			continue
		}
		step := *s
		if page.Quotes(text, s.Quote) {
			step.State, step.Note = fact.Confirmed, "the quote is still on the page"
		} else if requoter != nil {
			step = requoter.step(ctx, step, text, check.Outcome != fact.DocumentUnchanged)
		}
		if step.State != s.State || step.Note != s.Note {
			step.FromFile, step.Automated = false, true
			steps = append(steps, history.Dated(step, check.At))
		}
	}
	return facts.Statements.Insert(ctx, st.DB, steps)
}

// step asks once for each text of the page, since a model that is asked often enough will say yes.
func (r *Requoter) step(ctx context.Context, s fact.Statement, text string, changed bool) fact.Statement {
	foundNone := "model:" + r.Name + " found no quote for it on the page"
	if s.Note == foundNone && !changed {
		return s
	}
	quote, answered := r.Find(ctx, s, text)
	switch {
	case !answered:
	case len(strings.Fields(quote)) >= fewestQuotedWords && utf8.RuneCountInString(quote) <= maxQuoteLength && page.Quotes(text, quote):
		s.State, s.Quote, s.Note = fact.Requoted, quote, "model:"+r.Name+" found a new quote, which is on the page"
	default:
		s.Note = foundNone
	}
	return s
}
