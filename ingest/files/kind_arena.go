package files

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"assay/ingest/models"
	"assay/internal/domain/fact"
)

const maxArenaRatings = 500_000

// otherArena finds the folders of the data set's other leaderboards, whose files have the same columns.
var otherArena = regexp.MustCompile(`(?i)(?:^|[/\\])(\w*style_control|vision|webdev|search|document|agent|text_to_\w+|image_\w+|video_\w+)[/\\](?:latest|full)[^/\\]*$`)

var arenaColumns = []Column{
	{Name: "model_name", Synonyms: []string{"model"}, Required: true, Key: true},
	{Name: "rating", Synonyms: []string{"arena_score"}, Required: true, holds: holdsNumber},
	{Name: "category", Key: true},
	{Name: atColumn.Name, Synonyms: []string{"leaderboard_publish_date"}, Key: true, holds: holdsTime},
}

var lmArena = Kind{Name: "lmarena", About: "a file of LMArena's text leaderboard, as Parquet or any other table", load: func(ctx context.Context, job *importJob) error {
	if other := otherArena.FindStringSubmatch(job.Summary.File); other != nil {
		return job.Unreadable(fmt.Errorf("this is the leaderboard %s, whose ratings cannot be compared with those of text: give a file of the folder text", other[1]))
	}
	row, err := openRows(ctx, job, arenaColumns)
	if err != nil {
		return err
	}
	defer row.reader.Close()
	ratings := &arenaRatings{job: job, board: models.NewBoard(fact.BoardArena, job.At)}
	if err := readRows(ctx, row, readArenaRating, ratings); err != nil {
		return err
	}
	if len(ratings.board.Rows) == 0 {
		return job.Unreadable(errors.New("not LMArena's leaderboard: no row has a model and an overall rating"))
	}
	return storeBoard(ctx, job, ratings.board)
}}

type arenaRating struct {
	model     string
	rating    float64
	overall   bool
	published time.Time // zero if the file does not say
}

func readArenaRating(r *Row) arenaRating {
	rating := arenaRating{
		model: r.Label("model_name"), rating: r.Number("rating"),
		overall: r.raw("category").Absent || strings.EqualFold(r.Label("category"), models.ArenaOverall),
	}
	if !r.raw(atColumn.Name).Absent {
		rating.published = r.At()
	}
	return rating
}

// arenaRatings is a batcher that fills a board.
type arenaRatings struct {
	job   *importJob
	board *models.Board
}

func (a *arenaRatings) Add(row locatedFact[arenaRating]) error {
	switch {
	case !row.fact.overall:
		a.job.Summary.SetAside++
	case a.board.Read == maxArenaRatings:
		return a.job.Unreadable(fmt.Errorf("the file has more than %d overall ratings", maxArenaRatings))
	default:
		a.board.AddArenaRating(row.fact.model, row.fact.rating, row.fact.published)
	}
	return nil
}

func (a *arenaRatings) Flush() error { return nil }
