package entity

// ServiceTraits is what the registries and a service's own payment terms say.
type ServiceTraits struct{}
