package config

// Site is the operator's terms and contact.
type Site struct{}

func (Site) check(*checker) {}
