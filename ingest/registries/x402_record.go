package registries

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"time"

	"assay/internal/domain/fact"
	"assay/internal/domain/payment"
)

const maxExampleBytes = 16 << 10

// resourceRecord has every list's spelling.
type resourceRecord struct {
	Resource            resourceURL
	URL, Type, ToolName string
	Accepts             []payment.Accept
	LastUpdated         moment
	Extensions          struct {
		Bazaar struct{ Info payment.Invocation }
	}
	Quality struct{ L30DaysTotalCalls, L30DaysUniquePayers count }

	resourceDescription
	InputSchema payment.Input
	Metadata    struct {
		resourceDescription
		payment.Invocation
	}
}

// resourceDescription is what some lists put at the top of a record, and others under `metadata`.
type resourceDescription struct {
	Method, ServiceName, Description string
	Tags                             []string
}

// input takes each part from the first place that states it.
func (r resourceRecord) input() payment.Input {
	stated := []payment.Input{r.Extensions.Bazaar.Info.Input, {Method: r.Method, ToolName: r.ToolName}, r.InputSchema}
	for _, accept := range r.Accepts {
		stated = append(stated, accept.OutputSchema.Input)
	}
	var input payment.Input
	for _, s := range append(stated, payment.Input{Method: r.Metadata.Method}, r.Metadata.Input) {
		input.Method, input.ToolName = cmp.Or(input.Method, strings.TrimSpace(s.Method)), cmp.Or(input.ToolName, s.ToolName)
		if input.Body == nil && (s.BodyType == "" || s.BodyType == "json") {
			input.Body = s.Body
		}
		if len(input.QueryParams) == 0 {
			input.QueryParams = s.QueryParams
		}
	}
	return input
}

// exampleOf leaves out a parameter whose value is an object, which is its schema and no example.
func exampleOf(input payment.Input) fact.Example {
	query := url.Values{}
	for name, raw := range input.QueryParams {
		var text string
		if json.Unmarshal(raw, &text) != nil && !bytes.ContainsAny(raw, "{[") {
			text = string(raw)
		}
		if text != "" {
			query.Set(name, text)
		}
	}
	example := fact.Example{Query: query.Encode()}
	var body bytes.Buffer
	if json.Compact(&body, input.Body) == nil && body.Len() > len("{}") && body.Bytes()[0] == '{' {
		example.Body = body.String()
	}
	if len(example.Query)+len(example.Body) > maxExampleBytes {
		return fact.Example{}
	}
	return example
}

// resourceURL is a string in the lists, and an object in a challenge or a search result.
type resourceURL string

func (r *resourceURL) UnmarshalJSON(raw []byte) error {
	var object struct{ URL string }
	if json.Unmarshal(raw, (*string)(r)) != nil && json.Unmarshal(raw, &object) == nil {
		*r = resourceURL(object.URL)
	}
	return nil
}

type resource struct {
	listing  fact.Listing
	presence fact.Presence
	raw      json.RawMessage
}

func decodeResource(raw json.RawMessage, source fact.Source, readAt, now time.Time) (resource, bool) {
	var record resourceRecord
	if payment.Decode(raw, &record) != nil {
		return resource{}, false
	}
	id, err := fact.ParseID("x402:" + cmp.Or(string(record.Resource), record.URL))
	if err != nil {
		return resource{}, false
	}
	input, texts := record.input(), []string{cmp.Or(record.Description, record.Metadata.Description)}
	for _, accept := range record.Accepts {
		texts = append(texts, accept.Description)
	}
	paid := &fact.PaidDetails{UpdatedAt: record.LastUpdated.plausible(now), Tool: record.Type == "mcp", Offers: payment.Offers(record.Accepts)}
	listing := fact.Listing{
		Entity: id, At: cmp.Or(paid.UpdatedAt, readAt), Source: source,
		Name:       clip(cmp.Or(record.ServiceName, record.Metadata.ServiceName), fact.MaxNameLength),
		SearchText: clip(strings.Join(slices.Concat(slices.Compact(texts), record.Tags, record.Metadata.Tags), " "), fact.MaxDescriptionLength),
	}
	description := clip(cmp.Or(texts...), fact.MaxDescriptionLength)
	paid.AfterDescription = max(0, len(listing.SearchText)-len(description))
	if paid.Tool { // a list has a record for each tool at one URL
		listing.RecordID = clip(input.ToolName, fact.MaxLabelLength)
		for i := range paid.Offers {
			paid.Offers[i].Tool = listing.RecordID
		}
	} else {
		paid.Verb, paid.Example = strings.ToUpper(clip(input.Method, len("OPTIONS"))), exampleOf(input)
	}
	if listing.At.After(readAt) && !readAt.Before(now) {
		listing.At = readAt // the list's clock is ahead of ours
	}
	listing.Tags, listing.Details.Paid = purposeTags(listing.Name+" "+listing.SearchText), paid
	return resource{listing, fact.Presence{
		Entity: id, At: readAt, Source: source, Calls: record.Quality.L30DaysTotalCalls.value, Payers: record.Quality.L30DaysUniquePayers.value,
	}, raw}, true
}
