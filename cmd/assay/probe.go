package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/ingest"
	"assay/internal/config"
	"assay/internal/fact"
	"assay/internal/outbound"
	"assay/internal/payment"
	"assay/internal/service"
)

// probeKinds has each check with the HTTP methods that it may send.
var probeKinds = map[string]struct {
	method string
	verbs  []string
}{
	"x402": {service.X402, []string{http.MethodGet, http.MethodPost}},
	"mcp":  {service.MCPReach, []string{http.MethodGet}},
	"http": {service.Availability, []string{http.MethodGet, http.MethodHead}},
}

func newProbeCommand(g *globals) *cobra.Command {
	var check service.Check
	var asJSON, allowLoopback bool
	command := &cobra.Command{
		Use:     "probe x402|mcp|http URL",
		Short:   "Run one check and explain its verdict; nothing is stored",
		Example: "  assay probe x402 https://api.example.com/quote --method POST",
		Args:    cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			kind, known := probeKinds[strings.ToLower(args[0])]
			if !known {
				return fmt.Errorf("unknown check %q: use x402, mcp or http", args[0])
			}
			check.Method, check.URL, check.Verb = kind.method, strings.TrimSpace(args[1]), strings.ToUpper(check.Verb)
			if !slices.Contains(kind.verbs, check.Verb) {
				return fmt.Errorf("--method must be %s for this check", strings.Join(kind.verbs, " or "))
			}
			settings, err := config.Load(g.configFile)
			if err != nil {
				return err
			}
			settings.Monitor.AllowLoopback = settings.Monitor.AllowLoopback || allowLoopback
			result := ingest.Probe(command.Context(), settings, g.clock, check)
			if command.Context().Err() != nil {
				return errors.New("interrupted")
			}
			if asJSON {
				return json.NewEncoder(command.OutOrStdout()).Encode(reportOf(result))
			}
			_, err = io.WriteString(command.OutOrStdout(), reportOf(result).String())
			return err
		},
	}
	command.Flags().StringVar(&check.Verb, "method", http.MethodGet, "the HTTP `METHOD`: GET, POST for x402, or HEAD for http")
	command.Flags().IntSliceVar(&check.Healthy, "healthy", nil, "the `STATUSES` that pass an http check (default: any 2xx)")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	command.Flags().BoolVar(&allowLoopback, "allow-loopback", false, "let it reach loopback addresses")
	return command
}

type probeReport struct {
	Passed      *bool         `json:"passed"`
	Reason      string        `json:"reason"`
	Explanation string        `json:"explanation"`
	Detail      string        `json:"detail,omitempty"`
	Method      string        `json:"method"`
	Verb        string        `json:"verb"`
	Status      *uint16       `json:"status"`
	LatencyMs   *uint32       `json:"latencyMs"`
	Protocols   []string      `json:"protocols"`
	PriceUSD    *float64      `json:"priceUsd"`
	Price       *payment.Cost `json:"price,omitempty"`
	Offers      []fact.Offer  `json:"offers,omitempty"`
	Warning     string        `json:"warning,omitempty"`
}

func reportOf(result ingest.ProbeResult) probeReport {
	report := probeReport{
		Reason: result.Reason, Explanation: service.Explain(result.Reason), Detail: result.Detail, Method: result.Method, Verb: result.Verb,
		Status: result.Status, LatencyMs: result.LatencyMs, Protocols: result.Protocols.Names(),
		Offers: result.Challenge.Offers, Warning: result.Challenge.Warning,
	}
	if result.Refusal == "" {
		report.Passed = &result.Passed
	}
	if cost, found := payment.Cheapest(report.Offers); found {
		report.Price, report.PriceUSD = &cost, cost.USD
	}
	return report
}

// String quotes what the host sent, so that none of it can steer a terminal.
func (r probeReport) String() string {
	var text strings.Builder
	line := func(shown bool, label, format string, args ...any) {
		if shown {
			fmt.Fprintf(&text, "%-12s%s\n", label, fmt.Sprintf(format, args...))
		}
	}
	verdict := "Not dialled"
	if r.Passed != nil {
		verdict = map[bool]string{true: "Passed", false: "Failed"}[*r.Passed]
	}
	line(true, verdict, "%s (%s)", r.Explanation, r.Reason)
	line(r.Reason == string(outbound.NotPublic), "Hint", "--allow-loopback allows this machine's own addresses")
	line(r.Passed != nil, "Check", "%s, by %s", r.Method, r.Verb)
	if r.Status != nil {
		line(true, "Reply", "%d after %d ms", *r.Status, *r.LatencyMs)
		line(*r.Status == http.StatusMethodNotAllowed && r.Method == service.X402 && r.Verb == http.MethodGet, "Hint", "try --method POST")
	}
	line(r.Detail != "", "Detail", "%q", r.Detail)
	line(len(r.Protocols) > 0, "Protocols", "%s", strings.Join(r.Protocols, ", "))
	if r.PriceUSD != nil {
		line(true, "Price", "%s %s a call", r.Price.Amount, r.Price.Unit)
	}
	for _, o := range r.Offers {
		line(true, "Offer", "%q: %q of %q on %q to %q", o.Scheme, o.Amount, o.Asset, o.Network, o.PayTo)
	}
	line(r.Warning != "", "Warning", "%s", r.Warning)
	return text.String()
}
