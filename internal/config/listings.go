package config

// Listings is what is shown of the registries' records.
type Listings struct {
	// Republish shows the descriptions in x402 lists, which come with no licence to pass them on.
	Republish bool `yaml:"republish"`
}
