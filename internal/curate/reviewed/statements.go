package reviewed

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"assay/internal/domain/fact"
	"assay/internal/domain/page"
	"assay/internal/domain/statement"
	"assay/internal/store"
	"assay/internal/store/facts"
)

func historyOf(ctx context.Context, st *store.Store, id fact.ID, now time.Time) (statement.History, error) {
	return st.Facts.StatementHistory(ctx, []fact.ID{id}, now.Add(fact.MaxLead))
}

// Upkeep puts under review the statements that cite a page, if the change to it was of pricing or access,
// or their quote is not in its text.
func Upkeep(ctx context.Context, st *store.Store, check fact.DocumentCheck, text string, now time.Time) error {
	history, err := historyOf(ctx, st, check.Entity, now)
	if err != nil {
		return err
	}
	var steps []fact.Statement
	for _, topic := range fact.Topics {
		s := history.Current(topic)
		if s == nil || pageOf(s.URL) != check.URL || s.State == fact.UnderReview || s.State == fact.Withdrawn {
			continue
		}
		step := *s
		switch {
		case check.Change.Label.NeedsReview():
			step.Note = "the page had a change of " + strings.ToLower(string(check.Change.Label))
		case s.Quote != "" && !page.Quotes(text, s.Quote):
			step.Note = "the quote is not on the page"
		default:
			continue
		}
		step.State, step.FromFile, step.Automated = fact.UnderReview, false, true
		steps = append(steps, history.Dated(step, now))
	}
	return facts.Statements.Insert(ctx, st.DB, steps)
}

// Review is an administrator's verdict on a statement.
type Review struct {
	Entity  fact.ID
	Topic   fact.Topic
	Outcome fact.StatementState
	Quote   string   // for Requoted
	Values  []string // for Requoted, if they changed
}

// ReviewStatement ends a review, or withdraws a statement at any time. The error is a fact.Refusal if the review is at fault.
func ReviewStatement(ctx context.Context, st *store.Store, r Review, now time.Time) (fact.Statement, error) {
	history, err := historyOf(ctx, st, r.Entity, now)
	if err != nil {
		return fact.Statement{}, err
	}
	step, err := r.step(history.Current(r.Topic))
	if err != nil {
		return step, err
	}
	if r.Outcome != fact.Withdrawn && step.Quote != "" {
		text, err := st.Facts.PrivateText(ctx, r.Entity, pageOf(step.URL))
		if err != nil {
			return step, err
		}
		if text == nil || !page.Quotes(text.Text, step.Quote) {
			return step, fact.Refusal("the quote is not on the page as it was last read: requote the statement with words that are, or withdraw it")
		}
	}
	step = history.Dated(step, now)
	return step, facts.Statements.Insert(ctx, st.DB, []fact.Statement{step})
}

func (r Review) step(current *fact.Statement) (step fact.Statement, err error) {
	switch requoted := r.Outcome == fact.Requoted; {
	case !requoted && r.Outcome != fact.Confirmed && r.Outcome != fact.Withdrawn:
		return step, fact.Refusal("a review ends as confirmed, requoted or withdrawn")
	case current == nil || current.State == fact.Withdrawn:
		return step, fact.Refusal("nothing is stated on this topic")
	case current.State != fact.UnderReview && r.Outcome != fact.Withdrawn:
		return step, fact.Refusal("the statement is not under review")
	case requoted != (strings.TrimSpace(r.Quote) != "") || !requoted && len(r.Values) > 0:
		return step, fact.Refusal("requoting needs a quote, and only requoting takes a quote or values")
	case utf8.RuneCountInString(r.Quote) > maxQuoteLength:
		return step, fact.Refuse("the quote is longer than %d characters", maxQuoteLength)
	}
	step = *current
	step.State = r.Outcome
	step.FromFile = false
	step.Automated = false
	step.Note = ""
	if r.Outcome == fact.Requoted {
		step.Quote = r.Quote
	}
	if len(r.Values) > 0 {
		if step.Values, err = valuesOf(r.Topic, r.Values); err != nil {
			return step, fact.Refuse("%v", err)
		}
	}
	return step, nil
}

// ReviewLabel confirms or replaces the label of the change found at a time, as a correction beside the automated one.
// Raising a label to pricing or access puts the statements that cite the page under review.
func ReviewLabel(ctx context.Context, st *store.Store, id fact.ID, url string, at time.Time, label fact.ChangeLabel, now time.Time) (fact.DocumentCheck, error) {
	at = fact.Moment(at)
	changes, err := st.Facts.DocumentChanges(ctx, []fact.ID{id}, at.Add(-time.Millisecond), at)
	if err != nil {
		return fact.DocumentCheck{}, err
	}
	i := slices.IndexFunc(changes, func(c fact.DocumentCheck) bool { return c.URL == url })
	if i < 0 {
		return fact.DocumentCheck{}, fact.Refusal("no change to that document was found at that time")
	}
	check := changes[i]
	raised := label.NeedsReview() && !check.Change.Label.NeedsReview()
	check.Change.Label, check.Change.LabelledBy = label, fact.LabelledByReview
	if raised {
		if err := Upkeep(ctx, st, check, "", now); err != nil {
			return check, err
		}
	}
	_, err = facts.DocumentChecks.Correct(ctx, st.DB, []fact.DocumentCheck{check}, fact.Amendment{Reason: "an administrator reviewed the label"})
	return check, err
}
