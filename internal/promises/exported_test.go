package promises

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The source is only parsed: checking its types would compile the GraphQL executor once more.
func TestReleasedGoNamesStay(t *testing.T) {
	var present []string
	for _, folder := range []string{"graph", "ingest", "migrations", "scoring"} {
		for _, e := range exportsOf(t, folder) {
			present = append(present, folder+"."+e.name+e.rest)
			if e.targetIn == "" {
				continue
			}
			for _, member := range exportsOf(t, e.targetIn) {
				if member.name == e.target && strings.HasPrefix(member.rest, ".") && (e.alias || !member.method) {
					present = append(present, folder+"."+e.name+member.rest)
				}
			}
		}
	}
	Kept(t, "exported.txt", present)
}

// export is a name of a package, or a member of one.
type export struct {
	name, rest string
	method     bool

	// A type that is made from another package's exports its fields, and as an alias its methods too.
	targetIn, target string
	alias            bool
}

func exportsOf(t *testing.T, folder string) []export {
	var exports []export
	for _, name := range filesLike(t, folder+"/*.go") {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		imports := ownImports(file)
		ast.FileExports(file)
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncDecl:
				exports = append(exports, functionExport(node)...)
			case *ast.TypeSpec:
				exports = append(exports, typeExports(node, imports)...)
			case *ast.ValueSpec:
				for _, name := range node.Names {
					exports = append(exports, export{name: name.Name, rest: spelled(node.Type)})
				}
			default:
				return true
			}
			return false
		})
	}
	return exports
}

// ownImports gives the folders of this module that a file imports, by package name.
func ownImports(file *ast.File) map[string]string {
	folders := map[string]string{}
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		if folder, own := strings.CutPrefix(imported, "assay/"); own {
			folders[path.Base(folder)] = folder
		}
	}
	return folders
}

func functionExport(f *ast.FuncDecl) []export {
	signature := " func" + typesIn(f.Type.Params) + " " + typesIn(f.Type.Results)
	if f.Recv == nil {
		return []export{{name: f.Name.Name, rest: signature}}
	}
	receiver := strings.TrimPrefix(types.ExprString(f.Recv.List[0].Type), "*")
	if !ast.IsExported(receiver) {
		return nil
	}
	return []export{{name: receiver, rest: "." + f.Name.Name + signature, method: true}}
}

func typeExports(spec *ast.TypeSpec, imports map[string]string) []export {
	name := spec.Name.Name
	if target, ok := spec.Type.(*ast.SelectorExpr); ok {
		return []export{{name: name, rest: " type", targetIn: imports[types.ExprString(target.X)], target: target.Sel.Name, alias: spec.Assign.IsValid()}}
	}
	structure, ok := spec.Type.(*ast.StructType)
	if !ok {
		return []export{{name: name, rest: " type" + spelled(spec.Type)}}
	}
	exports := []export{{name: name, rest: " type"}}
	for _, field := range structure.Fields.List {
		if field.Names == nil {
			exports = append(exports, export{name: name, rest: ".(embedded)" + spelled(field.Type)})
		}
		for _, member := range field.Names {
			exports = append(exports, export{name: name, rest: "." + member.Name + spelled(field.Type)})
		}
	}
	return exports
}

// typesIn leaves out the parameters' names, which are no promise.
func typesIn(fields *ast.FieldList) string {
	var list []string
	if fields != nil {
		for _, field := range fields.List {
			for range max(len(field.Names), 1) {
				list = append(list, types.ExprString(field.Type))
			}
		}
	}
	return "(" + strings.Join(list, ", ") + ")"
}

func spelled(kind ast.Expr) string {
	if kind == nil {
		return ""
	}
	return " " + types.ExprString(kind)
}
