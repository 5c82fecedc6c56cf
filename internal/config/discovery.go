package config

// Discovery is how agents and models are found and admitted.
type Discovery struct{}

func (Discovery) check(*checker) {}
