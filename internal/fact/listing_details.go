package fact

// ListingDetails is what only some sources state. It is stored as JSON, so a field keeps its name for good.
type ListingDetails struct {
	ServiceDetails
	ProjectDetails
	ReviewedDetails
}
