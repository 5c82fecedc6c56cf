// Package simprojects makes up the projects and models that the stand-in upstreams serve in the demo.
package simprojects

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"assay/ingest/standin"
)

const day = 24 * time.Hour

var (
	birds  = strings.Fields("heron kestrel plover wren tern avocet shrike dunlin petrel siskin merlin curlew")
	trades = []struct{ suffix, description, topic string }{
		{"coder", "An autonomous coding agent for the terminal, built on any LLM", "coding-agent"},
		{"browse", "A browser automation agent that lets an LLM use the web", "ai-agents"},
		{"mcp", "An MCP server that gives Claude and other models a set of tools", "mcp-server"},
		{"recall", "A RAG library with long-term memory for LLM agents", "rag"},
	}
	licenses = []string{"MIT", "Apache-2.0", "AGPL-3.0", "BUSL-1.1", "BSD-3-Clause"}
)

// sample builds the demo's content at one moment.
type sample struct {
	standin.Content
	origin, now time.Time
}

// Sample is a made-up world as it is at now. Counts drift, and two projects appear in the minutes after
// the origin. Every name starts with "sim".
func Sample(origin, now time.Time) standin.Content {
	s := &sample{origin: origin, now: now, Content: standin.Content{Accounts: map[string]time.Time{}}}
	for i := range 32 {
		s.addProject(i)
	}
	s.addOddities()
	s.addLinkedCounts()
	for i := range 12 {
		s.addModel(i)
	}
	s.Models = append(s.Models, standin.Model{ID: "openrouter/auto", Price: "-1"}, standin.Model{ID: s.Models[0].ID + ":free", Price: "0"})
	s.Results = append(s.Results, standin.Result{Name: "sim-unreleased-preview", Skill: 0.9, Speed: 40})
	return s.Content
}

// level is a count that swells and ebbs at a pace of its own.
func (s *sample) level(base float64, seed int) int {
	days := float64(s.now.Unix()) / day.Seconds()
	return int(base * (1 + 0.1*math.Sin(days/float64(2+seed%4)+float64(seed))))
}

func (s *sample) addProject(i int) {
	if s.now.Before(s.origin.Add(time.Duration(i-29) * time.Minute)) {
		return
	}
	trade := trades[(i+i/len(birds))%len(trades)]
	name, size := "sim-"+birds[i%len(birds)]+"-"+trade.suffix, 40_000/math.Pow(float64(i*7%32+1), 1.7)
	repo := standin.Repository{
		ID: int64(i + 1), Name: "sim-labs-" + strconv.Itoa(i%9) + "/" + name, Description: trade.description + " (simulated).",
		License: licenses[i%len(licenses)], Topics: []string{trade.topic, "llm", "agents"}, PushedAt: s.now.Truncate(day),
		Stars: s.level(size, i), Forks: s.level(size/9, i), Contributors: 5 + int(math.Sqrt(size)), Commits: 1 + i%13,
		Releases: []time.Time{s.now.Truncate(day).Add(-time.Duration(i) * day)},
	}
	for n := range 3 + i%4 {
		issue := standin.Issue{Author: "sim-reporter", OpenedAt: s.now.Truncate(day).Add(-time.Duration(3+4*n) * day)}
		issue.Comments = []standin.Comment{{Author: "sim-maintainer", At: issue.OpenedAt.Add(time.Duration(1+i*5%40) * time.Hour)}}
		if (n+i)%3 > 0 {
			issue.ClosedAt = new(issue.OpenedAt.Add(2 * day))
		}
		repo.Issues = append(repo.Issues, issue)
	}
	linked := repo.Name
	if i == 5 {
		repo.Name, repo.FormerNames = repo.Name+"-next", []string{repo.Name}
	}
	s.Repositories = append(s.Repositories, repo)
	if trade.suffix == "coder" && i < 12 {
		s.Agents = append(s.Agents, standin.Result{Name: repo.Name, Skill: 0.75 - 0.02*float64(i)})
	}
	published := standin.Package{Name: name, Description: repo.Description, Keywords: []string{"llm"}, Repository: repo.Name, Downloads: s.level(6*size, i+1), ReleasedAt: s.now}
	switch i % 3 {
	case 0:
		s.NPM = append(s.NPM, published)
	case 1:
		s.PyPI = append(s.PyPI, published)
	}
	s.addTalk(i, "Show HN: "+name+", an LLM agent", "https://github.com/"+linked, int(math.Log10(size)))
}

func (s *sample) addTalk(seed int, title, link string, posts int) {
	for n := range posts {
		author := fmt.Sprintf("sim-reader-%d", (seed+3*n)%17)
		s.Accounts[author] = s.origin.Add(-time.Duration(100+90*((seed+3*n)%17)) * day)
		at := s.now.Truncate(day).Add(-time.Duration(1+n) * day)
		s.Posts = append(s.Posts, standin.Post{Author: author, At: at, Title: title, URL: link, Points: s.level(float64(10+seed*11%70), seed)})
	}
	if seed%4 == 0 {
		s.Papers = append(s.Papers, standin.Paper{Title: "A simulated study of an LLM agent", Abstract: "On " + title + ". Code: " + link, At: s.origin.Add(-20 * day)})
	}
}

func (s *sample) addOddities() {
	repo := func(id int64, name, description string, stars int) standin.Repository {
		return standin.Repository{ID: id, Name: "sim-solo/" + name, Description: description + " (simulated).", Topics: []string{"ai-agents"}, Stars: stars, Contributors: 1}
	}
	archived := repo(104, "sim-retired-agent", "An LLM agent that is no longer kept up", 900)
	archived.Archived = true
	s.Repositories = append(s.Repositories, archived,
		repo(102, "sim-booking-desk", "Forms for travel agents", 80),
		repo(103, "sim-weekend-notes", "Notes on a weekend's reading", 12))
	s.NPM = append(s.NPM, standin.Package{
		Name: "@sim/toolbelt", Description: "Tool calling for agents (simulated).", Keywords: []string{"agentic"},
		Dependencies: []string{"openai"}, Downloads: s.level(900, 3), ReleasedAt: s.origin.Add(-30 * day),
	})
}

func (s *sample) addModel(i int) {
	name := fmt.Sprintf("sim-%s-%d", birds[i], 2+i%3)
	skill := 0.9 - 0.05*float64(i*5%12)
	model := standin.Model{
		ID: fmt.Sprintf("sim-vendor-%d/%s", i%4, name), Name: "Simulated " + birds[i], ReleasedAt: s.origin.Add(-time.Duration(40+9*i) * day),
		Price: strconv.FormatFloat(math.Pow(skill, 4)*2e-5, 'f', 8, 64), UsedBy: s.level(5000*skill*skill, i),
		Tokens: s.level(3e8*math.Pow(skill, 6), i),
	}
	if i%2 == 1 {
		model.HubName = model.ID
		s.HubModels = append(s.HubModels, standin.HubModel{Name: model.ID, Downloads: s.level(8e5*skill, i), Likes: s.level(900*skill, i), Trending: i < 8})
	}
	s.Models, s.Results = append(s.Models, model), append(s.Results, standin.Result{Name: name, Skill: skill, Speed: 200 - 150*skill})
	s.addTalk(i, "First impressions of "+name, "https://blog.example/", 1+i%5)
}
