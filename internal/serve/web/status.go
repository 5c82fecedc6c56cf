package web

import (
	"context"
	"slices"
	"time"
)

// statusPatience is short, since the page matters most while the database does not answer.
const statusPatience = 1500 * time.Millisecond

func loadStatus(p *page) error {
	p.Title = "Status"
	if err := p.ask("status", nil); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(p.request.Context(), statusPatience)
	defer cancel()
	if err := p.run(ctx, &p.reply, queryNamed("status-history"), nil); ctx.Err() != nil && err != nil {
		p.Partial = "The database did not answer in time. What follows is what this server knows without it."
	} else if err != nil {
		p.Partial = problemOf(p.request, err).text
	}
	return nil
}

// OutsideSources leaves out the jobs that only work on what is stored.
func (s *monitorStatus) OutsideSources() []sourceStatus {
	return slices.DeleteFunc(slices.Clone(s.Sources), func(source sourceStatus) bool { return source.Internal })
}

func (s *monitorStatus) InternalJobs() []sourceStatus {
	return slices.DeleteFunc(slices.Clone(s.Sources), func(source sourceStatus) bool { return !source.Internal })
}

// Unread are the sources that are off here, and that no other worker has run lately.
func (s *monitorStatus) Unread() []string {
	return slices.DeleteFunc(slices.Clone(s.SourcesOff), func(name string) bool {
		return slices.ContainsFunc(s.Sources, func(source sourceStatus) bool { return source.Name == name && s.recent(source.UpdatedAt) })
	})
}

// Unchecked is false while a worker with another configuration makes the checks.
func (s *monitorStatus) Unchecked() bool { return !s.ChecksOn && !s.recent(s.LastCheckedAt) }

func (s *monitorStatus) recent(m *moment) bool {
	return m != nil && s.DataAsOf.Sub(m.Time) < 24*time.Hour
}
