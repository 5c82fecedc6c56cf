package store

import (
	"time"

	"assay/internal/entity"
)

var watchedForServices = []watchedTable{
	{fact: Terms.fact, table: Terms.table, echoes: []time.Duration{0, entity.TermsPeriod}},
	{fact: Presences.fact, table: Presences.table, echoes: []time.Duration{0}},
}
