package fact

import "time"

// Rebalance is one revision of an index's membership from one Monday on.
type Rebalance struct {
	Index     string
	At        time.Time
	Revision  int      // from 1
	Members   []string // best first
	Scores    []float64
	Came      []string
	Left      []string
	Narrative string
}
