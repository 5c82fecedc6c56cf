package standin

import (
	"slices"
	"strings"
	"time"
	"unicode"
)

// Repository is a repository on GitHub.
type Repository struct {
	ID           int64
	Name         string // owner/repo
	FormerNames  []string
	Description  string
	Homepage     string
	License      string
	Topics       []string
	Stars        int
	Forks        int
	Contributors int // 0 for an empty repository; below 0 for one with too many to list
	Commits      int // in the last 7 days
	PushedAt     time.Time
	Archived     bool
	Removed      bool
	Blocked      bool        // disabled by GitHub
	Releases     []time.Time // newest first
	Issues       []Issue     // newest first
}

// Issue is an issue or a pull request.
type Issue struct {
	Author      string
	OpenedAt    time.Time
	ClosedAt    *time.Time
	PullRequest bool
	Comments    []Comment
}

// Comment is a comment on an issue. An author whose name ends in [bot] is a bot.
type Comment struct {
	Author string
	At     time.Time
}

// Package is a package on npm or PyPI.
type Package struct {
	Name         string
	Description  string
	Keywords     []string
	Dependencies []string
	Repository   string // owner/repo, or ""
	Downloads    int
	ReleasedAt   time.Time
}

// HubModel is a model on Hugging Face.
type HubModel struct {
	Name      string
	Downloads int
	Likes     int
	Trending  bool
}

// Model is a row of OpenRouter's catalogue.
type Model struct {
	ID         string
	Name       string
	HubName    string
	Price      string // USD per token, for input and output alike
	ReleasedAt time.Time
	UsedBy     int // repositories that name it
	Tokens     int // served on each day
}

// Result is a model's standing on all the leaderboards.
type Result struct {
	Name  string  // as the boards spell it
	Skill float64 // 0 to 1
	Speed float64
	RunAt time.Time // zero if the boards do not say
}

// Post is a story or, without a title, a comment. Hacker News, the other networks and the news all carry it.
type Post struct {
	Author    string
	At        time.Time
	Title     string
	URL       string
	Text      string
	Points    int
	DeletedAt time.Time // from Bluesky; zero if never
}

// Question is a question on Stack Overflow.
type Question struct {
	Title string
	Tags  []string
	At    time.Time
}

// Paper is a paper on arXiv.
type Paper struct {
	Title    string
	Abstract string
	At       time.Time
}

// Content is all that the simulated services hold.
type Content struct {
	Repositories []Repository
	NPM          []Package
	PyPI         []Package
	HubModels    []HubModel
	Models       []Model
	Results      []Result
	Agents       []Result // on SWE-bench, each named as its repository
	Posts        []Post
	Accounts     map[string]time.Time // when each Hacker News account was made
	Papers       []Paper
	Questions    []Question
	// Counts has, by link such as "crates:serde", the downloads, pulls, members, votes or daily views.
	Counts map[string]int

	NPMLostDay   bool // npm has counted nothing for one day of the week
	NoPostSearch bool // the Mastodon server has no search index
	FreeAnalysis bool // the key for Artificial Analysis is of the free tier
}

// Search gives the places of the posts in a span that have a phrase, the newest first.
// Like a search engine it ignores punctuation, and so finds more than was meant.
func (c Content) Search(phrase string, after, upTo time.Time) []int {
	words := func(text string) string {
		return " " + strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ") + " "
	}
	var found []int
	for i, post := range c.Posts {
		if post.At.After(after) && !post.At.After(upTo) && strings.Contains(words(post.Title+" "+post.URL+" "+post.Text), words(phrase)) {
			found = append(found, i)
		}
	}
	slices.SortStableFunc(found, func(a, b int) int { return c.Posts[b].At.Compare(c.Posts[a].At) })
	return found
}
