package entity

// ProjectTraits is what discovery found out about an application or model.
type ProjectTraits struct{}
