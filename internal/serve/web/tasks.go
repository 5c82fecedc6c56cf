package web

import (
	"cmp"
	"slices"
	"strconv"
)

// A task's page shows the start of each group, or one group page by page.
const matchesAtFirst, matchesPerPage = 15, 50

func loadTasks(p *page) error {
	p.Title = "Tasks"
	if err := p.ask("tasks", nil); err != nil {
		return err
	}
	if id := p.Param("category"); id != "" {
		i := slices.IndexFunc(p.TaskCategories, func(c category) bool { return c.ID == id })
		if i < 0 {
			return notFound("There is no such category.")
		}
		p.Title, p.TaskCategories, p.Tasks = p.TaskCategories[i].Name, p.TaskCategories[i:i+1], nil
	}
	return nil
}

func loadTask(p *page) error {
	if err := p.choose("group", "TaskGroupLabel"); err != nil {
		return err
	}
	group, vars := word(p.Param("group")), variables{"id": p.request.PathValue("id"), "first": matchesAtFirst}
	if group != "" {
		vars["first"], vars["offset"] = matchesPerPage, p.offset()
	}
	if err := p.ask("task", vars); err != nil {
		return err
	}
	if p.Task == nil {
		return notFound("There is no such task.")
	}
	p.Title, p.NoIndex = p.Task.Name, p.Task.Status != "PUBLISHED" || group != ""
	p.Task.Groups = slices.DeleteFunc(p.Task.Groups, func(g taskGroup) bool { return cmp.Or(group, g.Label) != g.Label })
	return nil
}

// MoreMatches leads to the matches of a group that come after those shown. It is empty at the end.
func (p *page) MoreMatches(g taskGroup) string {
	chosen, next := p.Param("group") != "", p.offset()+len(g.Matches)
	switch {
	case !chosen && len(g.Matches) < g.TotalCount:
		return p.With("group", g.Label.Text())
	case chosen && next < g.TotalCount:
		return p.With("offset", strconv.Itoa(next))
	}
	return ""
}
