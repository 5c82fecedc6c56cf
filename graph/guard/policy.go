package guard

import (
	"reflect"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"assay/internal/limits/access"
)

// policy is what the schema's directives declare of a field, with the safe choice for whatever they leave out.
type policy struct {
	scope     access.Scope // needed beyond the right to read
	perDay    int          // how often one address may succeed at a mutation that needs no key
	cacheable bool
	cost      float64 // for each list that it is asked of
	listSize  float64 // 0 if it is not known
}

// policies has every field of a schema, by "Type.field".
type policies map[string]policy

// of gives __typename, which no type lists, the policy of a plain value.
func (p policies) of(field *ast.Field) policy {
	if declared, found := p[field.ObjectDefinition.Name+"."+field.Name]; found {
		return declared
	}
	return policy{cacheable: true}
}

var scopesByName = map[string]access.Scope{"ANYONE": access.Anyone, "READ": access.Read, "INGEST": access.Ingest}

// policiesOf takes the generated interface that lists the resolvers. A field without one is a plain value of its parent.
func policiesOf(schema *ast.Schema, resolvers reflect.Type) policies {
	all := policies{}
	for _, object := range schema.Types {
		for _, field := range object.Fields {
			name := object.Name + "." + field.Name
			p := policy{cacheable: true, listSize: introspectionSizes[name]}
			if hasResolver(resolvers, object, field) {
				p = policy{cost: readCost, cacheable: field.Directives.ForName("cacheable") != nil}
			}
			needs, declared := argumentOf(field, "scope", "needs")
			if declared || isRoot(object) && !strings.HasPrefix(field.Name, "__") {
				p.scope = scopeNamed(needs)
			}
			p.perDay = int(numberOf(field, "scope", "perDay", 0))
			p.cost = numberOf(field, "cost", "weight", p.cost)
			p.listSize = numberOf(field, "listSize", "assumedSize", p.listSize)
			all[name] = p
		}
	}
	return all
}

func isRoot(object *ast.Definition) bool {
	return object.Name == "Query" || object.Name == "Mutation" || object.Name == "Subscription"
}

func scopeNamed(name string) access.Scope {
	if scope, known := scopesByName[name]; known {
		return scope
	}
	return access.Admin
}

func hasResolver(resolvers reflect.Type, object *ast.Definition, field *ast.FieldDefinition) bool {
	if isRoot(object) {
		return !strings.HasPrefix(field.Name, "__")
	}
	ofObject, found := methodNamed(resolvers, object.Name)
	if !found {
		return false
	}
	goName, renamed := argumentOf(field, "goField", "name")
	if !renamed {
		goName = field.Name
	}
	_, found = methodNamed(ofObject.Type.Out(0), goName)
	return found
}

// methodNamed compares names as gqlgen does.
func methodNamed(t reflect.Type, name string) (reflect.Method, bool) {
	for method := range t.Methods() {
		if strings.EqualFold(method.Name, strings.ReplaceAll(name, "_", "")) {
			return method, true
		}
	}
	return reflect.Method{}, false
}

func argumentOf(field *ast.FieldDefinition, directive, argument string) (text string, given bool) {
	if d := field.Directives.ForName(directive); d != nil && d.Arguments.ForName(argument) != nil {
		return d.Arguments.ForName(argument).Value.Raw, true
	}
	return "", false
}

func numberOf(field *ast.FieldDefinition, directive, argument string, otherwise float64) float64 {
	text, _ := argumentOf(field, directive, argument)
	if number, err := strconv.ParseUint(text, 10, 32); err == nil {
		return float64(number)
	}
	return otherwise
}
