package web

// reply mirrors the fields of Query and Mutation that the pages ask for. Each query fills a part.
type reply struct {
	Entity                   *entity
	Entities                 *connection
	EntitiesByID             []*entity
	Compare                  *comparison
	Movers                   []mover
	Index                    *index
	Indexes                  []index
	Task                     *task
	Tasks                    []task
	TaskCategories           []category
	Report                   *weeklyReport
	Reports                  []weeklyReport
	Alternatives             []struct{ Entity entity }
	Status                   *monitorStatus
	Stats                    []kindStats
	Methodology              *methodology
	OptOut                   *optOut
	OptOuts                  []optOut
	CorrectionReport         *correctionReport
	FeedbackReceipt          *struct{ ID string }
	Networks                 []network
	Leaderboard              *leaderboard
	ExpiredReadings          []expiredReadings
	Monitors                 []monitor
	Incidents, OpenIncidents *incidents
	Groups                   *groups

	Failing, Applications, Ranked *connection // aliases of entities and search
}

type connection struct {
	TotalCount *number
	AsOf       *moment
	Nodes      []entity
	PageInfo   pageInfo
	Hint       string
	Facet      []facetCount

	Kinds, Health, Networks, Protocols, Tasks, Evidence, SignIn, Providers, Tags []facetCount // aliases of facet
}

type expiredReadings struct {
	Kind     word
	Entities *number
	EndedAt  *moment
}

type pageInfo struct {
	HasNextPage, HasPreviousPage bool
	EndCursor                    string
}

type facetCount struct {
	Value word
	Count *number
}

type comparison struct {
	Benchmarks []struct {
		Definition benchmarkDefinition
		Results    []*benchmarkResult
	}
	HeadToHead []struct {
		A, B               string
		WinsA, WinsB, Ties int
	}
}

type mover struct {
	Entity entity
	Change *number
	Driver struct{ Explanation string }
}

type index struct {
	ID, Title        string
	Size             int
	Value, Day, Week *number
	RebalancedAt     *moment
	History          []point
	Members          []member
	Rebalances       []rebalance
}

type member struct{ Entity entity }

type rebalance struct {
	At         *moment
	Came, Left []string
	Narrative  string
	Moves      []indexMove
}

type indexMove struct {
	EntityID, Explanation string
	Came                  bool
}

type category struct {
	ID, Name string
	Tasks    []task
}

type task struct {
	ID, Name, Covers, Category  string
	Status                      word
	Proposed                    bool
	PublisherCount, EntityCount *number
	OutsideEvidence             []evidence
	Rankings                    []struct {
		Fixture, FixtureVersion, Environment string
		Places                               []struct {
			Rank, Runs           int
			Entity               entity
			Latest               evidence
			CostPerCompletionUsd *number
		}
	}
	Groups []taskGroup
}

type taskGroup struct {
	Label      word
	TotalCount int
	Matches    []taskMatch
}

type taskMatch struct {
	Task, Reason, Source string
	Entity               entity
}

type monitorStatus struct {
	DataAsOf, LastCheckedAt                          *moment
	Scheduled, ExpectedChecks, MissedChecks, Backlog *number
	ChecksOn                                         bool
	SourcesOff                                       []string
	Sources                                          []sourceStatus
}

type sourceStatus struct {
	Name, Problem           string
	Internal                bool
	Outcome                 word
	UpdatedAt, CompleteAsOf *moment
	Read, Stored, SetAside  *number
	FailingTargets          []struct{ Target, Problem string }
}

type kindStats struct {
	Kind                                       word
	Services, Checked24h, Passed24h, Failed24h *number
}

type methodology struct {
	ScoreVersion           string
	AdmitFrom, RejectUnder *number
	Weights                []struct {
		Kind, Pillar word
		Weight       *number
	}
	Signals []struct {
		Name, Meaning, Family            string
		Anchor, MaxAgeDays               *number
		ApplicationPillars, ModelPillars words
	}
	FlagRules []struct {
		Name, Signal, Witness       string
		Least, Factor, WitnessLimit *number
		Excludes                    []string
	}
	AdmissionAxes []struct {
		Name, Rule string
		Points     *number
	}
	Attributions []attribution
}

type attribution struct{ Publisher, URL, Terms string }

type optOut struct {
	Host string
	At   *moment
}

type correctionReport struct {
	ID, EntityID, Message, Reason string
	State                         word
	ReportedAt, DecidedAt         *moment
	Remedy                        *struct {
		Action word
		Kind   string
		Cells  []struct{ Column, Value string }
	}
}
