// Package reviewed keeps the listings that an operator writes, and the statements in them.
package reviewed

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"assay/internal/domain/evidence"
	"assay/internal/domain/fact"
	"assay/internal/domain/task"
	"assay/internal/platform/yamlfile"
)

// Limits of one listing.
const (
	maxOperations  = 200
	maxDocuments   = 50
	maxQuoteLength = 500
)

// Listing is a listing file, checked. Its facts are not dated yet.
type Listing struct {
	fact.Listing
	Statements []fact.Statement
}

// file is the YAML form. docs/running/listings.md describes the fields.
type file struct {
	Service, Name, Description, URL, Version, Status string

	Tags       keywords[string]
	Operations []struct {
		Name, Description, URL, Method string
		Healthy                        keywords[int]
	}
	Documents  oneOrMore[string]
	Price      *fact.StatedPrice
	Statements map[string]struct {
		Values     keywords[string]
		URL, Quote string
	}
}

// oneOrMore is a list that may be written as its only item.
type oneOrMore[T any] []T

func (l *oneOrMore[T]) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		node = &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{node}}
	}
	return node.Decode((*[]T)(l))
}

// keywords is a list that may be written without its brackets, as in "tags: search, news".
type keywords[T any] []T

func (l *keywords[T]) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		list := &yaml.Node{Kind: yaml.SequenceNode}
		for item := range strings.FieldsFuncSeq(node.Value, func(r rune) bool { return r == ',' }) {
			list.Content = append(list.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: strings.TrimSpace(item), Line: node.Line})
		}
		node = list
	}
	return node.Decode((*[]T)(l))
}

// faults gathers all that is wrong with a file, so that one pass can mend it.
type faults struct {
	path string
	all  []error
}

func (f *faults) unless(ok bool, field, format string, args ...any) {
	if !ok {
		f.all = append(f.all, fmt.Errorf("%s: %s: %s", f.path, field, fmt.Sprintf(format, args...)))
	}
}

func (f *faults) text(field, text string, limit int) string {
	f.unless(utf8.RuneCountInString(text) <= limit, field, "is longer than %d characters", limit)
	return strings.TrimSpace(text)
}

func (f *faults) link(field, text string) string {
	text = strings.TrimSpace(text)
	f.unless(fact.IsLink(text), field, "needs an http or https address without credentials")
	return text
}

// ReadFile reads one listing file. The error names every fault in it, a line each.
func ReadFile(path string) (Listing, error) {
	in, err := yamlfile.Read[file](path)
	if err != nil {
		return Listing{}, err
	}
	f := &faults{path: path}
	slug := strings.TrimPrefix(keyword(in.Service), "service:")
	f.unless(task.IsID(slug), "service", "needs words joined by hyphens, such as acme-search")
	f.unless(strings.TrimSpace(in.Name) != "", "name", "is missing")
	l := Listing{Listing: fact.Listing{
		Entity: fact.ID("service:" + slug), Source: fact.SourceReviewed,
		Name: f.text("name", in.Name, fact.MaxNameLength), Description: f.text("description", in.Description, fact.MaxDescriptionLength),
		URL: f.link("url", in.URL), Version: f.text("version", in.Version, fact.MaxLabelLength),
		Status: cmp.Or(fact.Status(keyword(in.Status)), fact.Active), Tags: []string{},
	}}
	f.unless(slices.Contains([]fact.Status{fact.Active, fact.Deprecated, fact.Deleted}, l.Status), "status", "must be active, deprecated or deleted")
	f.unless(len(in.Tags) <= fact.MaxTags, "tags", "are more than %d", fact.MaxTags)
	for _, tag := range in.Tags {
		l.Tags = append(l.Tags, f.text("tags", keyword(tag), fact.MaxLabelLength))
	}
	l.Statements = in.statements(f, l.Entity)
	l.Details.Operations = in.operations(f)
	l.Details.StatedPrice = in.price(f)
	l.Details.Documents = in.documents(f, l.Statements)
	return l, errors.Join(f.all...)
}

func keyword(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

func (in file) operations(f *faults) []fact.Operation {
	f.unless(len(in.Operations) > 0 && len(in.Operations) <= maxOperations, "operations", "needs 1 to %d", maxOperations)
	var operations []fact.Operation
	for i, op := range in.Operations {
		field := fmt.Sprintf("operation %d: ", i+1)
		method := cmp.Or(strings.ToUpper(keyword(op.Method)), http.MethodGet)
		f.unless(strings.TrimSpace(op.Name) != "", field+"name", "is missing")
		f.unless(method == http.MethodGet || method == http.MethodHead, field+"method", "must be GET or HEAD: it is how the route is checked, and a check changes nothing")
		f.unless(len(op.Healthy) > 0 && slices.Min(op.Healthy) >= 200 && slices.Max(op.Healthy) <= 599, field+"healthy", "needs HTTP statuses, such as 200, or 402 for a paid route")
		operations = append(operations, fact.Operation{
			Name: f.text(field+"name", op.Name, fact.MaxLabelLength), Description: f.text(field+"description", op.Description, fact.MaxDescriptionLength),
			URL: f.link(field+"url", op.URL), Method: method, Healthy: op.Healthy,
		})
	}
	return operations
}

var currencyCode = regexp.MustCompile(`^[A-Z]{3,10}$`)

func (in file) price(f *faults) *fact.StatedPrice {
	if in.Price == nil {
		return nil
	}
	p := fact.StatedPrice{
		Amount: strings.TrimSpace(in.Price.Amount), Currency: strings.ToUpper(keyword(in.Price.Currency)),
		Per: f.text("price: per", keyword(in.Price.Per), fact.MaxLabelLength), URL: f.link("price: url", in.Price.URL),
	}
	f.unless(evidence.IsAmount(p.Amount), "price: amount", "needs digits and a decimal point only, such as 0.01")
	f.unless(currencyCode.MatchString(p.Currency), "price: currency", "needs a code, such as USD")
	f.unless(p.Per != "", "price: per", "needs the publisher's unit, such as call")
	return &p
}

// topicNames holds the long names of topics.
var topicNames = map[string]fact.Topic{"PAYMENT RAILS": fact.TopicRails, "DISPUTE RESOLUTION": fact.TopicDisputes}

func (in file) statements(f *faults, id fact.ID) []fact.Statement {
	var statements []fact.Statement
	for _, name := range slices.Sorted(maps.Keys(in.Statements)) {
		s, field := in.Statements[name], "statements: "+name
		spelled := strings.NewReplacer("_", " ", "-", " ").Replace(strings.ToUpper(name))
		topic := cmp.Or(topicNames[spelled], fact.Topic(spelled))
		if topic.Values() == nil || slices.ContainsFunc(statements, func(s fact.Statement) bool { return s.Topic == topic }) {
			f.unless(false, field, "the topics are rails, identity, reputation, settlement and disputes, each at most once")
			continue
		}
		values, err := valuesOf(topic, s.Values)
		f.unless(err == nil, field, "%v", err)
		statements = append(statements, fact.Statement{
			Entity: id, Topic: topic, State: fact.Stated, Values: values, FromFile: true,
			URL: f.link(field+": url", s.URL), Quote: f.text(field+": quote", s.Quote, maxQuoteLength),
		})
	}
	return statements
}

// valuesOf checks values against the topic's list, and gives them in its order.
func valuesOf(topic fact.Topic, written []string) ([]string, error) {
	given := map[string]bool{}
	for _, value := range written {
		given[strings.NewReplacer("_", "-", " ", "-").Replace(keyword(value))] = true
	}
	values := slices.DeleteFunc(slices.Clone(topic.Values()), func(value string) bool { return !given[value] })
	if len(values) == 0 || len(values) < len(given) {
		return nil, fmt.Errorf("values needs one or more of %s", strings.Join(topic.Values(), ", "))
	}
	return values, nil
}

// documents adds the pages that are cited to those that are listed, since a page that nobody reads could change unnoticed.
func (in file) documents(f *faults, statements []fact.Statement) []string {
	var urls []string
	for _, url := range in.Documents {
		urls = append(urls, pageOf(f.link("documents", url)))
	}
	for _, s := range statements {
		urls = append(urls, pageOf(s.URL))
	}
	if in.Price != nil {
		urls = append(urls, pageOf(strings.TrimSpace(in.Price.URL)))
	}
	slices.Sort(urls)
	urls = slices.Compact(urls)
	f.unless(len(urls) <= maxDocuments, "documents", "are more than %d", maxDocuments)
	return urls
}

func pageOf(url string) string {
	page, _, _ := strings.Cut(url, "#")
	return page
}
