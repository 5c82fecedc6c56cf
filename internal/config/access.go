package config

// Access is the keys, rate limits and allowed origins.
type Access struct{}

func (Access) check(*checker) {}
