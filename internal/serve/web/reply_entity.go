package web

type entity struct {
	sharesName bool // with another entity on the page

	ID, Name, Description, URL, Version, Provider, Disclosure string
	Kind, Status, SignIn                                      word
	Tags, Sources, Aliases, Links                             []string
	Reviewed, Corrected                                       bool
	FirstSeenAt, AsOf                                         *moment
	EvidenceTypes                                             words
	Tasks                                                     []taskMatch
	Corrections                                               []correction
	Evidence                                                  struct {
		TotalCount *number
		Nodes      []evidence
		PageInfo   pageInfo
	}

	Score                     *score
	Signals                   []signalReading
	Benchmarks                []benchmarkResult
	ScoreSeries, SignalSeries []point
	UsdPerMillionTokens       *number
	Rating                    *rating
	Ratings                   []struct {
		Category word
		Rating   rating
		Rank     *number
		OutOf    int
	}
	FlagHistory []flag
	Model       *struct {
		ContextLength, InputPrice, OutputPrice *number
		InputModalities, OutputModalities      []string
	}

	Matched *struct {
		Words  []string
		Fields words
		Tool   string
	}
	Monitor      *monitor
	SignInBasis  word
	Instructions string
	ToolListing  *toolListing
	Tools        []tool
	ToolChanges  []toolChange

	Availability    *availability
	Price           *price
	Service         *service
	CheckDays       []checkDay
	ProbeSeries     []point
	ReviewedListing *reviewedListing
	Connection      *struct {
		Outcome   word
		Reason    string
		CheckedAt *moment
		Stale     bool
		Tools     []string
	}
}

type score struct {
	Value, Rank, Day, Week, RankChange, Coverage *number
	MethodVersion                                string
	Pillars                                      []pillar
	Flags                                        []flag
}

type pillar struct {
	Pillar        word
	Weight, Value *number
	Contributions []struct {
		Signal                 string
		Input, Baseline, Value *number
	}
}

type flag struct {
	Rule, Reason        string
	Excludes            []string
	RaisedAt, ClearedAt *moment
}

type signalReading struct {
	Signal, Meaning string
	Value           *number
	ObservedAt      *moment
	Excluded        bool
}

type benchmarkResult struct {
	Benchmark, Source, Variant  string
	Score, Percentile, Entrants *number
	ObservedAt                  *moment
	Attribution                 *attribution
	Definition                  benchmarkDefinition
}

// point is a step of any series, whose fields the queries alias to these.
type point struct {
	At            *moment
	Value, Second *number
}

type availability struct {
	Health                                                   word
	LimitedEvidence                                          bool
	WindowStart, LastCheckedAt                               *moment
	Passed, Failed, Expected, Missed                         *number
	PassRate, PassRateLowerBound, LatencyP50Ms, LatencyP95Ms *number
}

type checkDay struct {
	Start          *moment
	Passed, Failed int
	Missed         *number
}

type price struct {
	Amount, Unit, Per string
	Usd               *number
	Source            word
	Network           *network
}

type network struct {
	ID, Name string
	Testnet  bool
}

type explanation struct{ Code, Text string }

type service struct {
	Endpoint, Method string
	Networks         []string
	Protocols        words
	NotChecked       *explanation
	Usage            *struct{ Payers *number }
	Schedule         *struct {
		Interval word
		Rule     *explanation
	}
	Listings []struct {
		Source    string
		UpdatedAt *moment
		Present   bool
		Offers    []offer
	}
	TermsHistory []struct {
		At      *moment
		Changes words
		Offers  []offer
	}
	Probes    []probe
	Incidents []incident
	Install   []installOption
	Calls     []paidCall
	Outages   []struct {
		Start, End   *moment
		FailedChecks *number
		Reason       *explanation
		ProviderWide bool
	}
}

type probe struct {
	At                *moment
	Location          string
	Passed            bool
	Reason            *explanation
	Status, LatencyMs *number
}

type correction struct {
	Fact, Reason     string
	Key              []string
	FactAt, MadeAt   *moment
	Retracted, Added bool
	Changes          []struct{ Column, Old, New string }
}

type offer struct {
	Scheme, Network, Asset, AtomicAmount, PayTo string
	Usd                                         *number
	Tool                                        string
	PayToVaries                                 bool
}

type reviewedListing struct {
	UnderReview bool
	Statements  []struct {
		Topic   word
		Current *struct {
			At        *moment
			State     word
			Values    []string
			URL       string
			Automated bool
		}
	}
	Changes []struct {
		URL                        string
		FoundAt                    *moment
		Label                      word
		Automated                  bool
		LinesAdded, LinesRemoved   int
		PricesAdded, PricesRemoved []string
	}
}

type evidence struct {
	Entity                     entity
	Type                       word
	Stale, Corrected           bool
	ObservedAt                 *moment
	Source, SourceURL, Version string
	Documentation              *struct{ Format, Title string }
	Connection                 *struct{ Client, Protocol, Capability string }
	Benchmark                  *struct{ Publisher, Benchmark, Setup, Result, OutOf string }
	Claim                      *struct{ Claim, Sample string }
	Run                        *struct {
		Fixture, Environment, Verifier string
		CasesRun, CasesPassed          int
		AuthorRun                      bool
	}
}
