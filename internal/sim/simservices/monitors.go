package simservices

import (
	"context"
	"net/http"
	"sync"
	"time"

	"assay/internal/config"
)

// The billing server is down for the first part of each cycle, so that a visitor sees an incident open and end.
const outageCycle, outageLength = 10 * time.Minute, 30 * time.Second

// openMonitored starts the servers that the demo's operator watches.
func (w *World) openMonitored(ctx context.Context) error {
	working := MCPServer("create_invoice", "list_invoices")
	firstAsked := sync.OnceValue(w.clock.Now) // a slow start would otherwise use up the first outage
	billing, err := w.serve(ctx, http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		if w.clock.Since(firstAsked())%outageCycle < outageLength {
			reply.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		working.ServeHTTP(reply, request)
	}))
	if err != nil {
		return err
	}
	site, err := w.serve(ctx, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	w.Monitors = []config.OwnMonitor{
		{ID: "mcp:example.simulated/billing", Name: "Simulated billing server", Address: config.Address{URL: "http://" + billing + "/mcp"}, Every: "5s"},
		{ID: "service:simulated-site", Name: "Simulated web site", Address: config.Address{URL: "http://" + site + "/health"}, Every: "15s"},
	}
	return err
}
