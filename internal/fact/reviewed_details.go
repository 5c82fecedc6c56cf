package fact

// ReviewedDetails is what reviewed listing files and approved publishers state.
type ReviewedDetails struct{}
