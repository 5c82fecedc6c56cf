package fact

// ProjectDetails is what discovery states about applications and models.
type ProjectDetails struct{}
