package admission

import (
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"assay/internal/domain/candidate"
	"assay/internal/store"
	"assay/internal/store/catalog"
)

// ErrNotReviewable marks a review that is refused for what it asks, not for a fault of ours.
var ErrNotReviewable = errors.New("cannot review")

// Review records a decision, puts it into effect and gives the candidate's new standing.
// Rejecting an admitted candidate hides its entity; admitting it again brings that back.
func Review(ctx context.Context, st *store.Store, review candidate.Review) (candidate.Judgement, error) {
	filter := catalog.CandidateFilter{AsOf: review.At, ID: review.Candidate}
	standing, err := st.Catalog.Judgements(ctx, filter)
	if err != nil {
		return candidate.Judgement{}, err
	}
	if cause := reviewRefusal(review, standing); cause != "" {
		return candidate.Judgement{}, fmt.Errorf("%w %s: %s", ErrNotReviewable, review.Candidate, cause)
	}
	if err := st.Catalog.InsertReview(ctx, review); err != nil {
		return candidate.Judgement{}, err
	}
	outcome, err := Run(ctx, st, review.At)
	for _, judgement := range outcome.Judgements {
		if judgement.Candidate == review.Candidate {
			return judgement, err
		}
	}
	return standing[0], err
}

func reviewRefusal(review candidate.Review, standing []candidate.Judgement) string {
	switch {
	case len(standing) == 0:
		return "no candidate has this id"
	case standing[0].Verdict == candidate.Merged:
		return standing[0].Reason
	case standing[0].Basis == candidate.ByCatalogue:
		return "a catalogue's models are admitted as they are; import a status to hide one"
	case utf8.RuneCountInString(review.Note) > candidate.MaxNoteLength:
		return fmt.Sprintf("the note is longer than %d characters", candidate.MaxNoteLength)
	}
	return ""
}
