package simservices

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"assay/internal/config"
	"assay/internal/domain/fact"
	"assay/internal/domain/payment"
	"assay/internal/platform/wait"
	"assay/internal/store"
	"assay/internal/store/facts"
)

const (
	// firstPort is preferred, so that the services keep their ids from one demo to the next.
	firstPort     = 18402
	newRouteEvery = 30 * time.Second
	routesPerHost = 8
)

// World is a registry, a list and the hosts that they name, all on loopback.
type World struct {
	URL   string   // of the registry and the list
	Hosts []string // of the services

	Monitors []config.OwnMonitor // of further servers, which no list names

	clock     clockwork.Clock
	began     time.Time
	servers   []*http.Server
	list      List
	paid      []Resource // each host's first route
	repricing fact.ID
}

type behaviour struct {
	name, does string
	handle     http.HandlerFunc
}

func paywall(w http.ResponseWriter, _ *http.Request) { Challenge(w, "10000") }

func (w *World) paidBehaviours() []behaviour {
	var flakyRequests atomic.Int64
	return []behaviour{
		{"healthy", "always gives a weather report", paywall},
		{"flaky", "gives news, and fails every third request", func(reply http.ResponseWriter, request *http.Request) {
			if flakyRequests.Add(1)%3 == 0 {
				reply.WriteHeader(http.StatusBadGateway)
				return
			}
			paywall(reply, request)
		}},
		{"slow", "takes three seconds to read a PDF", func(reply http.ResponseWriter, request *http.Request) {
			if wait.For(request.Context(), 3*time.Second) == nil {
				paywall(reply, request)
			}
		}},
		{"dead", "used to search the web", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }},
		{"repricing", "makes images at a price that changes hourly", func(reply http.ResponseWriter, _ *http.Request) {
			Challenge(reply, strconv.Itoa(20_000+1000*w.clock.Now().Hour()))
		}},
	}
}

// Start opens the world's servers. Run or Close ends them.
func Start(ctx context.Context, clock clockwork.Clock) (*World, error) {
	w := &World{clock: clock, began: clock.Now()}
	if err := w.open(ctx); err != nil {
		w.Close()
		return nil, err
	}
	w.grow(0)
	return w, nil
}

func (w *World) open(ctx context.Context) error {
	registry, routes := &Registry{}, http.NewServeMux()
	routes.Handle("GET /v0.1/servers", registry)
	routes.Handle("GET /discovery/resources", &w.list)
	address, err := w.serve(ctx, routes)
	if err != nil {
		return err
	}
	w.URL = "http://" + address
	for _, c := range w.paidBehaviours() {
		address, err = w.serve(ctx, c.handle)
		if err != nil {
			return err
		}
		route := Resource{URL: "http://" + address + "/" + c.name, Name: "Simulated " + c.name + " API", Description: "It " + c.does + ".", Payers: new(150), UpdatedAt: w.began}
		w.Hosts, w.paid, w.repricing = append(w.Hosts, address), append(w.paid, route), fact.ID("x402:"+route.URL)
	}
	signIn := http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) { reply.WriteHeader(http.StatusUnauthorized) })
	for i, name := range []string{"open", "sign-in"} {
		address, err = w.serve(ctx, []http.Handler{MCPServer("search_notes", "add_note"), signIn}[i])
		if err != nil {
			return err
		}
		w.Hosts = append(w.Hosts, address)
		registry.Put(Server{
			Name: "example.simulated/" + name, Version: "1.0.0", Description: "A simulated MCP server on this machine.",
			Endpoint: "http://" + address + "/mcp", Image: "images.example/simulated/" + name, Latest: true, PublishedAt: w.began,
		})
	}
	return w.openMonitored(ctx)
}

func (w *World) serve(ctx context.Context, handler http.Handler) (address string, err error) {
	var ports net.ListenConfig
	listener, err := ports.Listen(ctx, "tcp", "127.0.0.1:"+strconv.Itoa(firstPort+len(w.servers)))
	if err != nil {
		listener, err = ports.Listen(ctx, "tcp", "127.0.0.1:0")
		if err != nil {
			return "", err
		}
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	w.servers = append(w.servers, server)
	go func() { _ = server.Serve(listener) }() // it ends with Close
	return listener.Addr().String(), nil
}

// grow lists each host's first route and so many more, since a new route is checked at once and a known one only hourly.
func (w *World) grow(more int) {
	rows := append([]Resource{}, w.paid...)
	for i := range more {
		route, number := w.paid[i%len(w.paid)], 2+i/len(w.paid)
		route.URL, route.Name, route.Payers = fmt.Sprintf("%s/%d", route.URL, number), fmt.Sprintf("%s %d", route.Name, number), new(40-i)
		rows = append(rows, route)
	}
	w.list.Set(rows...)
}

// Run lists a new route now and then, and closes the world when ctx ends.
func (w *World) Run(ctx context.Context) error {
	defer w.Close()
	for more := 1; wait.On(ctx, w.clock, newRouteEvery) == nil; more++ {
		w.grow(min(more, (routesPerHost-1)*len(w.paid)))
	}
	return nil
}

// Close stops the servers.
func (w *World) Close() {
	for _, server := range w.servers {
		_ = server.Close()
	}
}

// RecordOldPrice makes up yesterday's terms for the repricing service if it has none, so that its first check finds a change.
func (w *World) RecordOldPrice(ctx context.Context, s *store.Store) error {
	known, err := s.Facts.TermsHistory(ctx, []fact.ID{w.repricing}, w.began, 1)
	if err != nil || len(known) > 0 {
		return err
	}
	offers := payment.Offers([]payment.Accept{{Scheme: scheme, Network: network, Asset: asset, PayTo: recipient, Amount: []byte("10000")}})
	return facts.Terms.Insert(ctx, s.DB, []fact.Terms{{Entity: w.repricing, At: w.began.Add(-24 * time.Hour), Version: 2, Offers: offers}})
}
