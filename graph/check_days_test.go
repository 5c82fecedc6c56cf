package graph_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/internal/domain/fact"
	"assay/internal/store/facts"
	"assay/internal/testkit/apitest"
	"assay/internal/testkit/storetest"
)

func TestCheckDaysPutEachCountInItsDay(t *testing.T) {
	var reply struct {
		Entity struct {
			CheckDays []struct{ Passed, Failed, Missed *int }
		}
	}
	paidWorld(t).Query(t, `{entity(id: "x402:https://a.one.test/") {checkDays {passed failed missed}}}`, nil, &reply)
	days := reply.Entity.CheckDays
	require.Len(t, days, 31)
	require.Nil(t, days[29].Missed, "there was no schedule yet")
	require.Equal(t, []int{4, 4, 2}, []int{*days[30].Passed, *days[30].Failed, *days[30].Missed})
}

func TestCheckDaysAddUpToTheWindow(t *testing.T) {
	now := time.Date(2026, 3, 10, 13, 30, 0, 0, time.UTC)
	api, dice := apitest.New(t, now), rand.New(rand.NewPCG(1, 2))
	someTime := func() time.Time { return now.Add(-time.Duration(dice.IntN(80*48)) * 30 * time.Minute) }
	var probes []fact.Probe
	var schedules []fact.Schedule
	for i := range 60 {
		id := fact.ID(fmt.Sprintf("mcp:test/%d", i))
		for range 1 + dice.IntN(5) {
			schedules = append(schedules, fact.Schedule{Entity: id, At: someTime(), Interval: fact.Intervals[dice.IntN(len(fact.Intervals))]})
		}
		for range dice.IntN(1 + i*i/10) {
			probes = append(probes, fact.Probe{Entity: id, At: someTime(), Passed: dice.IntN(3) > 0})
		}
	}
	storetest.Insert(t, api.Store, facts.Schedules, schedules...)
	apitest.Add(t, api, facts.Probes, probes...)

	type counts struct{ Passed, Failed, Missed int }
	var reply struct {
		Entities struct {
			Nodes []struct {
				ID           string
				Availability counts
				CheckDays    []counts
			}
		}
	}
	api.Query(t, `{entities(first: 60) {nodes {id availability {passed failed missed} checkDays {passed failed missed}}}}`, nil, &reply)
	require.Len(t, reply.Entities.Nodes, 60)
	for _, e := range reply.Entities.Nodes {
		var sum counts
		for _, day := range e.CheckDays {
			sum = counts{sum.Passed + day.Passed, sum.Failed + day.Failed, sum.Missed + day.Missed}
		}
		require.Equal(t, e.Availability, sum, e.ID)
	}
}
