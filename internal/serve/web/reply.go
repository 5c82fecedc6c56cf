package web

// reply mirrors the fields of Query and Mutation that the pages ask for. Each query fills a part.
type reply struct {
	Entity           *entity
	Entities         *connection
	EntitiesByID     []*entity
	Compare          *comparison
	Movers           []mover
	Index            *index
	Indexes          []index
	Task             *task
	Tasks            []task
	TaskCategories   []category
	Report           *report
	Reports          []report
	Alternatives     []struct{ Entity entity }
	Status           *monitorStatus
	Stats            []kindStats
	Methodology      *methodology
	OptOut           *optOut
	OptOuts          []optOut
	CorrectionReport *correctionReport

	Failing, Applications, Models *connection // aliases of entities
}

type connection struct {
	TotalCount *number
	AsOf       *moment
	Nodes      []entity
	PageInfo   pageInfo
	Hint       string

	Kinds, Health, Networks, Protocols, Tasks, Evidence, SignIn, Providers, Tags []facetCount // aliases of facet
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
		Name    string
		Results []*benchmarkResult
	}
	HeadToHead []struct {
		A, B               string
		WinsA, WinsB, Ties int
	}
}

type mover struct {
	Entity entity
	Change *number
	Driver struct {
		Signal        string
		Before, After *number
	}
}

type index struct {
	ID, Title        string
	Size             int
	Value, Day, Week *number
	RebalancedAt     *moment
	History          []point
	Members          []struct{ Entity entity }
	Rebalances       []struct {
		At         *moment
		Came, Left []string
		Narrative  string
	}
}

type report struct {
	Week               string
	Revision           int
	Start, End         *moment
	Headlines, Caveats []string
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
	Sources                                          []struct {
		Name, Problem           string
		Outcome                 word
		UpdatedAt, CompleteAsOf *moment
		Read, Stored, SetAside  *number
		FailingTargets          []struct{ Target, Problem string }
	}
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
}
