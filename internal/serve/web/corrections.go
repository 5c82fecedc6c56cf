package web

import (
	"encoding/json"
	"slices"
	"strconv"
	"time"
)

func loadCorrection(p *page) error {
	p.Title, p.NoIndex = "Report a mistake", true
	if id := p.Param("report"); id != "" {
		if err := p.ask("correction", variables{"id": id}); err != nil {
			return err
		}
		if p.CorrectionReport == nil {
			return notFound("There is no such report.")
		}
	}
	return nil
}

// sendCorrection proposes to withdraw the check that the form names, so that the operator has only to accept.
func sendCorrection(p *page) (string, error) {
	vars := variables{"entity": p.Typed("entity"), "message": p.Typed("message"), "key": p.Typed("key")}
	if p.ReportedCheck() != nil {
		cells := []variables{{"column": "at", "value": p.Typed("check")}, {"column": "location", "value": p.Typed("location")}}
		vars["remedy"] = variables{"action": "RETRACT", "kind": "probes", "cells": cells}
	}
	if err := p.ask("send-correction", vars); err != nil {
		return "", err
	}
	return p.Link("/correction", "report", p.CorrectionReport.ID), nil
}

// ReportedCheck is the time of the check that the form is about, if any.
func (p *page) ReportedCheck() *moment {
	at, err := time.Parse(time.RFC3339, p.Typed("check"))
	if err != nil {
		return nil
	}
	return &moment{at}
}

// ReportCheck leads to the form, filled in for one of the entity's checks.
func (p *page) ReportCheck(check probe) string {
	return p.Link("/correction", "entity", p.Entity.ID, "check", check.At.UTC().Format(time.RFC3339Nano), "location", check.Location)
}

// Decision opens the console on the mutations that close the report.
func (r *correctionReport) Decision() (string, error) {
	shown, err := json.MarshalIndent(variables{"id": r.ID, "reason": ""}, "", "  ")
	return asked{queryNamed("decide-correction"), string(shown)}.ConsoleURL(), err
}

// CorrectionOf is the anchor of the correction of one fact, or empty. The key may be given in part.
func (e *entity) CorrectionOf(fact string, at *moment, key string) string {
	i := slices.IndexFunc(e.Corrections, func(c correction) bool {
		return c.Fact == fact && at != nil && c.FactAt.Equal(at.Time) && (len(c.Key) == 0 || c.Key[0] == key)
	})
	if i < 0 {
		return ""
	}
	return "correction-" + strconv.Itoa(i)
}
