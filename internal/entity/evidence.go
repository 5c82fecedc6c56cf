package entity

// EvidenceTraits is a summary of an entity's evidence, tasks and statements.
type EvidenceTraits struct{}
