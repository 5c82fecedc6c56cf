package graph_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/store/analyst"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/storetest"
	"assay/internal/testkit/testenv"
)

const (
	// awkwardPlace must stay text in a parameter and in the SQL that is shown.
	awkwardPlace = "o'hare \\ {x:Int8}\n--"
)

// groupedWorld has seeded services, applications and changes, and keeps the facts that are in force for plain arithmetic.
type groupedWorld struct {
	*apitest.API
	now      time.Time
	dice     *rand.Rand
	probes   []fact.Probe
	readings []fact.Reading // under the entity's present id
	changes  []fact.Change  // likewise
}

func oneOf[T any](dice *rand.Rand, choices ...T) T { return choices[dice.IntN(len(choices))] }

func someOf[T any](dice *rand.Rand, choices ...T) []T {
	return slices.DeleteFunc(slices.Clone(choices), func(T) bool { return dice.IntN(2) == 0 })
}

// someTime is often on the edge of a day, where periods and steps begin and end.
func (w *groupedWorld) someTime() time.Time {
	t := w.now.Add(-time.Duration(w.dice.Int64N(int64(70 * 24 * time.Hour))))
	if w.dice.IntN(3) == 0 {
		return fact.Daily.SlotStart(t).Add(oneOf(w.dice, 0, 0, -time.Millisecond))
	}
	return fact.Moment(t)
}

func newGroupedWorld(t *testing.T) *groupedWorld {
	now := time.Date(2026, 3, 11, 13, 30, 0, 0, time.UTC)
	w := &groupedWorld{API: apitest.New(t, now), now: now, dice: rand.New(rand.NewPCG(22, 1))}
	w.addServices(t)
	w.addApplications(t)
	w.Refresh(t)
	return w
}

func (w *groupedWorld) addServices(t *testing.T) {
	dice, longAgo := w.dice, w.now.AddDate(0, 0, -80)
	var listings []fact.Listing
	var stored, retracted, replaced []fact.Probe
	for i := range 24 {
		id := fact.ID(fmt.Sprintf(oneOf(dice, "x402:https://api.p%d.example/%d", "x402:https://p%d.example/%d", "mcp:io.github.p%d/s%d", "service:p%d-%d"), dice.IntN(5), i))
		listing := fact.Listing{
			Entity: id, At: longAgo, Source: fact.SourceImport, Tags: someOf(dice, "a", "b", "c"),
			Description: oneOf(dice, "Search the web", "Translate text", "Search the web and translate text", ""),
		}
		if i == 0 {
			listing.Status = fact.Deleted
		}
		listings = append(listings, listing)
		if id.Kind() == fact.X402Service {
			paid := &fact.PaidDetails{}
			for _, network := range someOf(dice, "eip155:8453", "eip155:137") {
				paid.Offers = append(paid.Offers, fact.Offer{Scheme: "exact", Network: network, Asset: usdcOnBase, Amount: "1000", PayTo: "0x01"})
			}
			listings = append(listings, fact.Listing{Entity: id, At: longAgo, Source: fact.SourceX402Coinbase, Details: fact.ListingDetails{Paid: paid}})
		}
		seen := map[string]bool{}
		for range dice.IntN(20 + 8*i) {
			p := w.someProbe(id, w.someTime(), oneOf(dice, "", "eu", awkwardPlace))
			if key := p.At.String() + p.Location; !seen[key] {
				seen[key], stored = true, append(stored, p)
				// Corrections lie in the older half, so that periods with and without one are both asked for.
				switch old := w.now.Sub(p.At) > 35*24*time.Hour; {
				case old && dice.IntN(20) == 0:
					retracted = append(retracted, p)
				case old && dice.IntN(20) < 1:
					replaced = append(replaced, w.someProbe(id, p.At, p.Location))
				default:
					w.probes = append(w.probes, p)
				}
			}
		}
	}
	// The rollup has this one too, in the day that the present cuts.
	ahead := w.someProbe(listings[len(listings)-1].Entity, w.now.Add(time.Hour), "")
	w.probes = append(append(w.probes, replaced...), ahead)
	storetest.Insert(t, w.Store, facts.Listings, listings...)
	storetest.Insert(t, w.Store, facts.Probes, append(stored, ahead)...)
	storetest.Insert(t, w.Store, facts.Probes, stored[:len(stored)/3]...)
	correct(t, w.API, facts.Probes, retracted, true)
	correct(t, w.API, facts.Probes, replaced, false)
}

func correct[T any](t *testing.T, api *apitest.API, table facts.Table[T], rows []T, retract bool) {
	require.NotEmpty(t, rows)
	unmatched, err := table.Correct(t.Context(), api.Store.DB, rows, fact.Amendment{Retract: retract, Reason: "wrong"})
	require.NoError(t, err)
	require.Empty(t, unmatched)
}

func (w *groupedWorld) someProbe(id fact.ID, at time.Time, location string) fact.Probe {
	p := fact.Probe{
		Entity: id, At: at, Location: location, Passed: w.dice.IntN(4) > 0,
		Method: oneOf(w.dice, "", "x402/2", "mcp/2"), Reason: oneOf(w.dice, "", "ok", "timeout"),
	}
	if p.Reason != "timeout" {
		p.Status, p.LatencyMs = new(oneOf[uint16](w.dice, 200, 402, 503)), new(w.dice.Uint32N(3000))
	}
	if id.Kind() == fact.X402Service {
		p.Protocols = oneOf(w.dice, 0, fact.ProtocolX402, fact.ProtocolX402|fact.ProtocolMPP)
	}
	return p
}

func (w *groupedWorld) addApplications(t *testing.T) {
	dice, longAgo := w.dice, w.now.AddDate(0, 0, -80)
	var listings []fact.Listing
	var aliases []fact.Alias
	var stored, retracted []fact.Reading
	var logged []fact.Change
	for i := range 12 {
		id := fact.ID(fmt.Sprintf("github:o%d/r%d", dice.IntN(4), i))
		listings = append(listings, fact.Listing{Entity: id, At: longAgo, Source: fact.SourceImport, Tags: someOf(dice, "a", "b")})
		ids := []fact.ID{id}
		if i%3 == 0 {
			ids = append(ids, id+"-former")
			aliases = append(aliases, fact.Alias{Entity: ids[1], Target: id, At: longAgo})
		}
		seen := map[time.Time]bool{}
		for range 1 + dice.IntN(40) {
			r := fact.Reading{Entity: oneOf(dice, ids...), Signal: "github_stars", At: w.someTime(), Value: float64(dice.IntN(500))}
			if seen[r.At] {
				continue
			}
			seen[r.At], stored = true, append(stored, r, fact.Reading{Entity: id, Signal: "github_forks", At: r.At, Value: 1e6})
			if dice.IntN(15) == 0 {
				retracted = append(retracted, r)
				continue
			}
			if r.Entity == id && len(ids) > 1 { // at one moment the present id's reading counts
				stored = append(stored, fact.Reading{Entity: ids[1], Signal: r.Signal, At: r.At, Value: 1e6})
			}
			change := fact.Change{Type: oneOf(dice, fact.ChangeAdded, fact.ChangeFlagRaised), Entity: r.Entity, At: r.At}
			logged = append(logged, change)
			r.Entity, change.Entity = id, id
			w.readings, w.changes = append(w.readings, r), append(w.changes, change)
		}
	}
	for i := range 10 {
		ofNoEntity := fact.Change{Type: fact.ChangeRemoved, Entity: oneOf[fact.ID](dice, "", "app:gone"), At: w.someTime(), Subject: fmt.Sprint(i)}
		logged, w.changes = append(logged, ofNoEntity), append(w.changes, ofNoEntity)
	}
	storetest.Insert(t, w.Store, facts.Listings, listings...)
	storetest.Insert(t, w.Store, facts.Aliases, aliases...)
	storetest.Insert(t, w.Store, facts.Readings, stored...)
	correct(t, w.API, facts.Readings, retracted, true)
	require.NoError(t, w.Store.Journal.AppendChanges(t.Context(), 1, logged))
}

// descriptions gives each shown entity's values of each dimension, as the API shows the entity itself.
func (w *groupedWorld) descriptions(t *testing.T, asOf *time.Time) map[fact.ID]map[string][]string {
	var reply struct {
		Entities struct {
			Nodes []struct {
				ID            fact.ID
				Kind          string
				Provider      *string
				Tags, Sources []string
				Tasks         []struct{ Task string }
				Service       struct{ Networks, Protocols []string }
			}
		}
	}
	w.Query(t, `query($t: Time) {entities(first: 500, asOf: $t) {nodes {id kind provider tags sources tasks {task} service {networks protocols}}}}`,
		apitest.Variables{"t": asOf}, &reply)
	all := map[fact.ID]map[string][]string{}
	for _, e := range reply.Entities.Nodes {
		values := map[string][]string{
			"ENTITY": {string(e.ID)}, "KIND": {e.Kind}, "TAG": e.Tags, "SOURCE": e.Sources, "NETWORK": e.Service.Networks, "PROTOCOL": e.Service.Protocols,
		}
		if e.Provider != nil {
			values["PROVIDER"] = []string{*e.Provider}
		}
		for _, match := range e.Tasks {
			values["TASK"] = append(values["TASK"], match.Task)
		}
		all[e.ID] = values
	}
	return all
}

func loginOf(t *testing.T, api *apitest.API) analyst.Login {
	dsn, err := url.Parse(api.DSN)
	require.NoError(t, err)
	password, _ := dsn.User.Password()
	return analyst.Login{URL: testenv.ClickHouseHTTP(t), Database: api.Store.DB.Database(), User: dsn.User.Username(), Password: password}
}

// sqlText runs a query of the views, and gives a line of JSON for each row.
func sqlText(t *testing.T, api *apitest.API, sql string) []byte {
	t.Helper()
	var out bytes.Buffer
	settings := map[string]string{"date_time_output_format": "iso", "output_format_json_quote_64bit_integers": "0"}
	require.NoError(t, loginOf(t, api).Run(t.Context(), analyst.Query{SQL: sql, Format: "JSONEachRow", Settings: settings}, &out), sql)
	return out.Bytes()
}

func sqlRows(t *testing.T, api *apitest.API, sql string) []map[string]any {
	t.Helper()
	var rows []map[string]any
	for line := range bytes.Lines(sqlText(t, api, sql)) {
		var row map[string]any
		require.NoError(t, json.Unmarshal(line, &row))
		rows = append(rows, row)
	}
	return rows
}
