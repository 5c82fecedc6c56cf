package direct

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"testing"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"assay/graph/generated"
)

// read finds, in gqlgen's output, an object, its field and the Go name that the field is read from.
var read = regexp.MustCompile(`return ec\.fieldContext_(\w+?)_(\w+)\(ctx, field\)\n.*\n.*\n(?:.*GetFieldContext.*\n)?\s*return obj\.(\w+)`)

func TestEveryFieldIsBoundAsGqlgenBindsIt(t *testing.T) {
	files, err := filepath.Glob("../generated/*.go")
	require.NoError(t, err)
	bound := map[string]string{}
	for _, file := range files {
		text, err := os.ReadFile(filepath.Clean(file))
		require.NoError(t, err)
		for _, match := range read.FindAllStringSubmatch(string(text), -1) {
			bound[match[1]+"."+match[2]] = match[3]
		}
	}
	plain := map[string]bool{}
	for p, f := range mappingsOf(generated.NewExecutableSchema(generated.Config{}).Schema(), reflect.TypeFor[generated.ResolverRoot]()).known {
		for name, field := range f.fields {
			name = p.name + "." + name
			if field.index != nil {
				require.Equal(t, bound[name], p.goType.FieldByIndex(field.index).Name, name)
			} else {
				method, _ := reflect.PointerTo(p.goType).MethodByName(bound[name])
				require.True(t, method.Func.IsValid() && method.Func.Pointer() == field.method.Pointer(), name)
			}
			plain[name] = field.mapping != nil
		}
	}
	for _, name := range []string{"EntityConnection.nodes", "Entity.id", "Score.change", "PillarScore.value", "Availability.passed", "ScorePoint.start"} {
		require.True(t, plain[name], name)
	}
}

func TestWhatWouldBeAnErrorIsLeftToGqlgen(t *testing.T) {
	text := func(of *ast.Type, write leaf, v reflect.Value) string {
		return string((&fieldPlan{plainField: plainField{mapping: &mapping{leaf: write}}, t: of}).text(v))
	}
	float, list := ast.NamedType("Float", nil), ast.ListType(ast.NonNullNamedType("Float", nil), nil)
	require.Equal(t, "[0.5,1e+21]", text(list, writeFloat, reflect.ValueOf([]float64{0.5, 1e21})))
	require.Equal(t, "null", text(list, writeFloat, reflect.ValueOf([]float64(nil))))
	require.Empty(t, text(list, writeFloat, reflect.ValueOf([]*float64{nil})))
	require.Empty(t, text(float, writeFloat, reflect.ValueOf(math.NaN())))
	require.Empty(t, text(ast.NamedType("Time", nil), writeTime, reflect.ValueOf(time.Time{})))
}

func TestAFieldWithADirectiveThatMayRunCodeIsLeftToGqlgen(t *testing.T) {
	type inner struct{ Text string }
	type thing struct {
		Plain, Old, Masked string
		Private            inner
	}
	type queryResolver interface{ Thing() *thing }
	type root interface{ Query() queryResolver }
	schema := gqlparser.MustLoadSchema(&ast.Source{Input: `
		directive @mask on FIELD_DEFINITION | OBJECT | FIELD
		type Query { thing: Thing }
		type Thing { plain: String  old: String @deprecated  masked: String @mask  private: Private }
		type Private @mask { text: String }`})
	mapped := mappingsOf(schema, reflect.TypeFor[root]()).known[typePair{"Thing", reflect.TypeFor[thing]()}]
	for selection, direct := range map[string]bool{
		"plain old": true, "plain @include(if: true)": true, "plain masked": false, "plain @mask": false, "private {text}": false,
	} {
		document, errs := gqlparser.LoadQueryWithRules(schema, "{thing {"+selection+"}}", nil)
		require.Empty(t, errs)
		field := document.Operations[0].SelectionSet[0].(*ast.Field)
		plan := fieldPlan{plainField: plainField{mapping: mapped}}
		require.Equal(t, direct, plan.plan(&graphql.OperationContext{Doc: document}, field.SelectionSet), selection)
	}
}
