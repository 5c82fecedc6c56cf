package rest

// route is one field of Query. Its arguments are the route's parameters, and its selection is the reply.
type route struct {
	path      string // below /api/v1; a {name} in it is that argument
	id        string
	summary   string
	field     string
	selection string
}

const (
	summaryFields = `id kind status name description url provider tags usdPerMillionTokens signIn referral
		score { value rank }
		price { amount unit per usd source network { id name } }
		service { endpoint networks }
		availability { health lastCheckedAt passRate passRateLowerBound latencyP95Ms limitedEvidence }`

	detailFields = summaryFields + `
		version reviewed sources aliases firstSeenAt asOf signInBasis evidenceTypes disclosure
		tasks { task }
		score { pillars { pillar weight value } flags { rule reason } }
		benchmarks { benchmark score percentile source }
		price { checkedAt }
		availability { passed failed missed latencyP50Ms }
		connection { outcome checkedAt stale }
		toolListing { digest count listedAt unstable } tools { name description digest }
		service { listed termsChanges90d notChecked { code text } usage { source calls payers }
			install { package { registryType identifier version fileSha256 } transport url command addCommand
				config vsCodeConfig: config(client: VS_CODE) notes
				inputs { name place description required secret placeholder } }
			calls { source method tool bodyType mimeType inputSchema inputExample outputSchema outputExample } }`

	pageFields   = `totalCount asOf hint nodes { ` + summaryFields + ` } pageInfo { hasNextPage endCursor }`
	reportFields = `week revision methodVersion start end publishedAt headlines caveats checks { kind passed failed missed }`
)

var routes = []route{
	{"/search", "search", "Search", "search", pageFields + ` nodes { matched { words fields tool } }`},
	{"/entities", "listEntities", "List entities", "entities", pageFields},
	{"/entity", "getEntity", "Get one entity", "entity", detailFields},
	{"/resolve", "resolve", "Turn URLs, names and packages into ids", "resolve", `input status candidates entity { id kind name }`},
	{"/alternatives", "listAlternatives", "Find a replacement", "alternatives", `shared entity { ` + summaryFields + ` }`},
	{"/verify", "verify", "Verify before paying", "verify", `verdict problems explanation ageSeconds
		networkMatches assetMatches recipientMatches priceMatches termsSource termsSeenAt termsChangedAt lastChanges
		toolsMatch toolChanges { at tool kinds }
		offers { scheme network asset atomicAmount usd payTo payToVaries tool }
		entity { id referral availability { health passRate passed failed } }`},
	{"/changes", "listChanges", "Follow changes", "changes", `cursor hasMore nodes { cursor type at recordedAt entityId subject detail scoreBefore scoreAfter }`},
	{"/reports", "listReports", "List the weekly reports", "reports", reportFields},
	{"/reports/{week}", "getReport", "Get a weekly report", "report", reportFields + ` figures { section key metric value denominator previous note }`},
	{"/status", "getStatus", "See how the monitor is doing", "status", `dataAsOf dataAgeSeconds lastCheckedAt scheduled expectedChecks missedChecks backlog
		sources { name outcome problem startedAt updatedAt nextAt completeAsOf read stored setAside }`},
}
