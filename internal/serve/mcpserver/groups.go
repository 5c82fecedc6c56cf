package mcpserver

import (
	"cmp"
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func (t *toolbox) addGroups() {
	add[groupsInput](t, &mcp.Tool{
		Name: "groups", Title: "Group and measure", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)},
		Description: "Exact statistics of checks, of a signal or of changes, grouped and over time. The ten worst providers are by=[PROVIDER], " +
			"orderBy=PASS_RATE, ascending=true, minChecks=20. Failures by reason are by=[REASON], passed=false. New listings a week are " +
			"of=changes, types=[ADDED], step=WEEK. Stars by tag are of=signal, signal=github_stars, by=[TAG]. Keys may be a publisher's text.",
	})
}

type groupsInput struct {
	Of        string   `json:"of,omitempty" jsonschema:"checks (the default), signal or changes."`
	By        []string `json:"by,omitempty" jsonschema:"Up to 3 of KIND, PROVIDER, SOURCE, NETWORK, PROTOCOL, TAG and TASK. For checks also ENTITY, LOCATION, METHOD, PASSED, REASON, HTTP_STATUS, HOUR_OF_DAY and DAY_OF_WEEK. With none there is one group."`
	From      string   `json:"from,omitempty" jsonschema:"A date or an RFC 3339 time. By default 30 days before the end."`
	To        string   `json:"to,omitempty" jsonschema:"The last moment covered. By default the present."`
	AsOf      string   `json:"asOf,omitempty" jsonschema:"A past moment to answer for."`
	Step      string   `json:"step,omitempty" jsonschema:"HOUR, DAY, WEEK or MONTH, to get each group's points too."`
	OrderBy   string   `json:"orderBy,omitempty" jsonschema:"For checks: CHECKS (the default), FAILED, SERVICES, PASS_RATE, PASS_RATE_LOWER_BOUND, LATENCY_P50, LATENCY_P95 or KEY. For a signal: SUM (the default), ENTITIES, MEAN, MEDIAN, MAX or KEY."`
	Ascending bool     `json:"ascending,omitempty" jsonschema:"For checks or a signal: the least first."`
	Limit     int      `json:"limit,omitempty" jsonschema:"How many groups, 10 by default."`
	After     string   `json:"after,omitempty" jsonschema:"The endCursor of the page before, with the same other arguments."`

	Kind     string `json:"kind,omitempty" jsonschema:"Only this kind: APPLICATION, FOUNDATION_MODEL, MCP_SERVER, X402_SERVICE or API_SERVICE."`
	Provider string `json:"provider,omitempty" jsonschema:"Only this provider's entities."`
	Network  string `json:"network,omitempty" jsonschema:"Only services on this payment network."`
	Task     string `json:"task,omitempty" jsonschema:"Only entities that document this task."`
	Tag      string `json:"tag,omitempty" jsonschema:"Only entities with this tag."`

	Entities  []string `json:"entities,omitempty" jsonschema:"For checks: only those of these ids."`
	Passed    *bool    `json:"passed,omitempty" jsonschema:"For checks: only those with this verdict."`
	MinChecks int      `json:"minChecks,omitempty" jsonschema:"For checks: leaves out the groups with fewer."`
	Signal    string   `json:"signal,omitempty" jsonschema:"For a signal: its name, such as github_stars or npm_weekly."`
	Reduce    string   `json:"reduce,omitempty" jsonschema:"For a signal: which value of each entity counts. LAST (the default), FIRST, MEAN, MIN, MAX or CHANGE."`
	Types     []string `json:"types,omitempty" jsonschema:"For changes: only these types, as the tool changes names them."`
}

type groupsFilter struct {
	Kinds     []string `json:"kinds,omitempty"`
	Providers []string `json:"providers,omitempty"`
	Networks  []string `json:"networks,omitempty"`
	Tasks     []string `json:"tasks,omitempty"`
	Tags      []string `json:"tags,omitempty"`
}

// groupsVariables leaves out what was not given, so that the API's defaults hold.
type groupsVariables struct {
	By        []string     `json:"by"`
	Filter    groupsFilter `json:"filter"`
	From      string       `json:"from,omitempty"`
	To        string       `json:"to,omitempty"`
	AsOf      string       `json:"asOf,omitempty"`
	Step      string       `json:"step,omitempty"`
	OrderBy   string       `json:"orderBy,omitempty"`
	Direction string       `json:"direction,omitempty"`
	Limit     int          `json:"limit"`
	After     string       `json:"after"`
	Entities  []string     `json:"entities,omitempty"`
	Passed    *bool        `json:"passed,omitempty"`
	MinChecks int          `json:"minChecks,omitempty"`
	Signal    string       `json:"signal,omitempty"`
	Reduce    string       `json:"reduce,omitempty"`
	Types     []string     `json:"types,omitempty"`
}

const (
	groupsParameters = `$filter: EntityFilter, $from: Time, $to: Time, $asOf: Time, $step: Step, $limit: Int, $after: String`
	groupsArguments  = `by: $by, filter: $filter, from: $from, to: $to, asOf: $asOf, step: $step, first: $limit, after: $after`
	groupsFields     = `from to totalCount overlapping pageInfo { hasNextPage endCursor }`

	checkGroupsQuery = `query MCPCheckGroups($by: [CheckDimension!]!, $orderBy: CheckMeasure, $direction: SortDirection,
			$entities: [ID!], $passed: Boolean, $minChecks: Int, ` + groupsParameters + `) {
		groups: checkGroups(orderBy: $orderBy, direction: $direction, where: {entities: $entities, passed: $passed}, minChecks: $minChecks, ` + groupsArguments + `) {
			` + groupsFields + ` total { ...measures }
			nodes { key total { ...measures } points { start partial measures { checks passRate latencyP95Ms: latencyMs(quantile: 0.95) } } } } }
		fragment measures on CheckMeasures {
			checks failed services passRate passRateLowerBound latencyP50Ms: latencyMs(quantile: 0.5) latencyP95Ms: latencyMs(quantile: 0.95) }`
	signalGroupsQuery = `query MCPSignalGroups($by: [Grouping!]!, $orderBy: SignalMeasure, $direction: SortDirection,
			$signal: String! = "", $reduce: Reduction, ` + groupsParameters + `) {
		groups: signalGroups(signal: $signal, reduce: $reduce, orderBy: $orderBy, direction: $direction, ` + groupsArguments + `) {
			` + groupsFields + ` total { ...measures } nodes { key total { ...measures } points { start partial measures { entities sum mean } } } } }
		fragment measures on SignalMeasures { entities sum mean min max median: quantile(quantile: 0.5) }`
	changeGroupsQuery = `query MCPChangeGroups($by: [Grouping!]!, $types: [ChangeType!], ` + groupsParameters + `) {
		groups: changeGroups(types: $types, ` + groupsArguments + `) { ` + groupsFields + ` total nodes { key total points { start partial count } } } }`
)

func keywords(texts []string) []string {
	all := make([]string, len(texts))
	for i, text := range texts {
		all[i] = keyword(text)
	}
	return all
}

func (in groupsInput) operation() operation {
	variables := groupsVariables{
		By: keywords(in.By), From: in.From, To: in.To, AsOf: in.AsOf, Step: keyword(in.Step), OrderBy: keyword(in.OrderBy),
		Limit: cmp.Or(in.Limit, usualResults), After: in.After, Entities: in.Entities, Passed: in.Passed, MinChecks: in.MinChecks,
		Signal: in.Signal, Reduce: keyword(in.Reduce), Types: keywords(in.Types),
		Filter: groupsFilter{Kinds: listOf(keyword(in.Kind)), Providers: listOf(in.Provider), Networks: listOf(in.Network), Tasks: listOf(in.Task), Tags: listOf(in.Tag)},
	}
	if in.Ascending {
		variables.Direction = "ASC"
	}
	forChecks := len(in.Entities) > 0 || in.Passed != nil || in.MinChecks != 0
	forSignal, forChanges := in.Signal+in.Reduce != "", len(in.Types) > 0
	// An argument that the query would pass over gives an answer to another question, so it is refused.
	switch of := strings.ToLower(strings.TrimSpace(cmp.Or(in.Of, "checks"))); {
	case of == "checks" && !forSignal && !forChanges:
		return operation{query: checkGroupsQuery, variables: variables}
	case of == "signal" && !forChecks && !forChanges:
		return operation{query: signalGroupsQuery, variables: variables}
	case of == "changes" && !forChecks && !forSignal && in.OrderBy == "" && !in.Ascending:
		return operation{query: changeGroupsQuery, variables: variables}
	}
	return operation{refusal: errors.New("BAD_USER_INPUT: `of` must be checks (which takes entities, passed and minChecks), " +
		"signal (which takes signal and reduce) or changes (which takes types, and has a fixed order)")}
}
