// Package simprojects simulates GitHub, the package registries, the leaderboards and the other places
// where projects are found, with their limits and error replies. The demo and the tests read it over HTTP.
package simprojects

import (
	"sync"
	"time"

	"github.com/jonboulle/clockwork"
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
}

// Result is a model's standing on all the leaderboards.
type Result struct {
	Name  string  // as the boards spell it
	Skill float64 // 0 to 1
	Speed float64
}

// Post is a story or, without a title, a comment on Hacker News.
type Post struct {
	Author string
	At     time.Time
	Title  string
	URL    string
	Text   string
	Points int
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
	Posts        []Post
	Accounts     map[string]time.Time // when each Hacker News account was made
	Papers       []Paper

	NPMLostDay   bool // npm has counted nothing for one day of the week
	FreeAnalysis bool // the key for Artificial Analysis is of the free tier
}

// World serves a Content. Each service lies under a path of its name, such as /github.
type World struct {
	clock clockwork.Clock

	mu      sync.Mutex
	content Content
	calls   map[string][]time.Time // by quota, those still inside its window
	refused int
}

// New makes a world whose limits follow the clock.
func New(clock clockwork.Clock, content Content) *World {
	return &World{clock: clock, content: content, calls: map[string][]time.Time{}}
}

// Change edits the content between requests.
func (w *World) Change(edit func(*Content)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	edit(&w.content)
}

// Refused counts the requests that went over a limit.
func (w *World) Refused() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.refused
}
