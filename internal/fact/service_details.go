package fact

// ServiceDetails is what registries state about MCP servers and paid APIs.
type ServiceDetails struct{}
