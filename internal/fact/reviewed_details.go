package fact

// ReviewedDetails is what reviewed listing files state.
type ReviewedDetails struct {
	// Operations are what the service offers. The first is its hourly availability check.
	Operations  []Operation  `json:"operations,omitempty"`
	Documents   []string     `json:"documents,omitempty"` // URLs, read daily
	StatedPrice *StatedPrice `json:"statedPrice,omitempty"`
}

// Operation is a route of a reviewed service.
type Operation struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	URL         string `json:"url"`
	Method      string `json:"method"`  // GET or HEAD: how it is checked
	Healthy     []int  `json:"healthy"` // the statuses that pass
}

// StatedPrice is a price as the service's operator gives it.
type StatedPrice struct {
	Amount   string `json:"amount"` // an exact decimal
	Currency string `json:"currency"`
	Per      string `json:"per"` // such as "call" or "1,000 pages"
	URL      string `json:"url"`
}
