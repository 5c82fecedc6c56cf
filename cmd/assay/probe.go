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

	"assay/ingest/probe"
	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/internal/domain/payment"
	"assay/internal/domain/service"
	"assay/internal/platform/outbound"
)

// probeKinds has each check with the HTTP methods that it may send.
var probeKinds = map[string]struct {
	method string
	verbs  []string
}{
	"x402": {service.X402, []string{http.MethodGet, http.MethodPost}},
	"mcp":  {service.MCP, []string{http.MethodGet, http.MethodPost}},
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
			if check.Verb != "" && !slices.Contains(kind.verbs, check.Verb) {
				return fmt.Errorf("--method must be %s for this check", strings.Join(kind.verbs, " or "))
			}
			if check.Example.Body != "" && !json.Valid([]byte(check.Example.Body)) {
				return errors.New("--example must be JSON")
			}
			settings, err := config.Load(g.configFile)
			if err != nil {
				return err
			}
			settings.Monitor.AllowLoopback = settings.Monitor.AllowLoopback || allowLoopback
			result := probe.New(settings, g.clock).Run(command.Context(), check)
			if command.Context().Err() != nil {
				return errors.New("interrupted")
			}
			report := reportOf(result, settings.Payments.Known())
			if asJSON {
				return json.NewEncoder(command.OutOrStdout()).Encode(report)
			}
			_, err = io.WriteString(command.OutOrStdout(), report.String())
			return err
		},
	}
	command.Flags().StringVar(&check.Verb, "method", "", "the HTTP `METHOD`: GET, POST for x402, or HEAD for http (default: GET, and for x402 then POST if need be)")
	command.Flags().StringVar(&check.Example.Body, "example", "", "a `JSON` body to POST if an x402 route checks its input first")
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
	MCPVersion  string        `json:"mcpVersion,omitempty"`
	Tools       []string      `json:"tools,omitempty"`

	dialled bool
}

func reportOf(result probe.Result, networks *payment.Networks) probeReport {
	report := probeReport{
		Reason: result.Reason, Explanation: service.Explain(result.Reason), Detail: result.Detail, Method: result.Method, Verb: result.Verb,
		Status: result.Status, LatencyMs: result.LatencyMs, Protocols: result.Protocols.Names(),
		Offers: result.Challenge.Offers, Warning: result.Challenge.Warning, dialled: result.Refusal == "",
	}
	if result.Judged() {
		report.Passed = &result.Passed
	}
	if costs := networks.Costs(report.Offers); len(costs) > 0 {
		report.Price, report.PriceUSD = &costs[0], costs[0].USD
	}
	if c := result.Connection; c != nil {
		report.MCPVersion, report.Tools = c.Protocol, c.Tools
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
	if r.dialled {
		verdict = "No verdict"
	}
	if r.Passed != nil {
		verdict = map[bool]string{true: "Passed", false: "Failed"}[*r.Passed]
	}
	line(true, verdict, "%s (%s)", r.Explanation, r.Reason)
	line(r.Reason == string(outbound.NotPublic), "Hint", "--allow-loopback allows this machine's own addresses")
	line(r.dialled, "Check", "%s, by %s", r.Method, r.Verb)
	if r.Status != nil {
		line(true, "Reply", "%d after %d ms", *r.Status, *r.LatencyMs)
	}
	line(r.Reason == service.ReasonNeedsInput, "Hint", "give the input in the URL's query, or with --example")
	line(r.Reason == string(payment.UnknownNetwork), "Hint", "payments.networks in the config file adds a network")
	line(r.Detail != "" && (r.Passed == nil || !*r.Passed), "Detail", "%.300q", r.Detail)
	line(r.MCPVersion != "", "MCP", "version %s, with %d tools; none was called", r.MCPVersion, len(r.Tools))
	line(len(r.Protocols) > 0, "Protocols", "%s", strings.Join(r.Protocols, ", "))
	if r.PriceUSD != nil {
		line(true, "Price", "%s %s a call, on %s", r.Price.Amount, r.Price.Unit, r.Price.Network)
	}
	for _, o := range r.Offers {
		line(!o.PayToVaries, "Offer", "%q: %q of %q on %q to %q", o.Scheme, o.Amount, o.Asset, o.Network, o.PayTo)
		line(o.PayToVaries, "Offer", "%q: %q of %q on %q to a new recipient each time", o.Scheme, o.Amount, o.Asset, o.Network)
	}
	line(r.Warning != "", "Warning", "%s", r.Warning)
	return text.String()
}
