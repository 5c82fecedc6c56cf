package main

import (
	"assay/internal/config"
	"assay/internal/derive"
)

var evidenceTopic = topic{}

func evidenceRules(*config.Config) (derive.EvidenceRules, error) { return derive.EvidenceRules{}, nil }
