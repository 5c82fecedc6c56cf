package config

// Evidence is the reviewed listings, approved publishers and task rules.
type Evidence struct{}

func (Evidence) check(*checker) {}
