package store

import "time"

var watchedForEvidence = []watchedTable{
	{fact: Evidence.fact, table: Evidence.table, echoes: []time.Duration{0}, sightings: Evidence.view},
	{fact: ConnectionChecks.fact, table: ConnectionChecks.table, echoes: []time.Duration{0}},
	{fact: DocumentChecks.fact, table: DocumentChecks.table, echoes: []time.Duration{0}},
	{fact: Statements.fact, table: Statements.table, echoes: []time.Duration{0}},
	{fact: "editorial", table: "editorial_facts", reach: ReachesAll, echoes: []time.Duration{0}},
}
