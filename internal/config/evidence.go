package config

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"assay/internal/domain/fact"
	"assay/internal/domain/task"
)

// Evidence is the reviewed listings, approved publishers and task rules.
type Evidence struct {
	Listings   []string    `yaml:"listings"` // files and folders, relative to the config file
	Publishers []Publisher `yaml:"publishers"`
	TaskRules  []task.Rule `yaml:"task_rules"`
	Owned      []fact.ID   `yaml:"owned"` // the operator's own products
	LabelModel *LabelModel `yaml:"label_model"`
}

// Publisher is a file that an approved publisher puts out.
type Publisher struct {
	Entity fact.ID `yaml:"entity"`
	Format string  `yaml:"format"`
	URL    string  `yaml:"url"`
}

// LabelModel is an OpenAI-compatible endpoint that labels changes to documents, and finds new quotes for statements.
type LabelModel struct {
	URL      string `yaml:"url"`
	Name     string `yaml:"name"`
	TokenEnv string `yaml:"token_env"`
}

// Editorial tells whether the file speaks of task rules or owned products. An empty list speaks: it ends the earlier ones.
func (e *Evidence) Editorial() bool { return e.TaskRules != nil || e.Owned != nil }

// check also puts paths, ids and formats into their normal form.
func (e *Evidence) check(c *checker) {
	for i, path := range e.Listings {
		if !filepath.IsAbs(path) {
			e.Listings[i] = filepath.Join(filepath.Dir(c.path), path)
		}
	}
	for i := range e.Publishers {
		p, key := &e.Publishers[i], fmt.Sprintf("evidence.publishers[%d]", i)
		c.entityID(key+".entity", &p.Entity)
		if p.Format = strings.ToLower(p.Format); !slices.Contains([]string{"skill", "openapi", "webmcp", "feed"}, p.Format) {
			c.fail(key+".format", "use skill, openapi, webmcp or feed")
		}
		if !fact.IsLink(p.URL) {
			c.fail(key+".url", "give an https address without credentials")
		}
	}
	for i := range e.Owned {
		c.entityID("evidence.owned", &e.Owned[i])
	}
	if _, err := task.NewRules(e.TaskRules); err != nil {
		c.fail("evidence.task_rules", "%v", err)
	}
	if m := e.LabelModel; m != nil {
		c.webURL("evidence.label_model.url", m.URL)
		if m.URL == "" || m.Name == "" || !variableName.MatchString(m.TokenEnv) {
			c.fail("evidence.label_model", "give url and name, and under token_env the name of a variable, not the key")
		}
	}
}

func (c *checker) entityID(key string, id *fact.ID) {
	var err error
	if *id, err = fact.ParseID(string(*id)); err != nil {
		c.fail(key, "%v", err)
	}
}
