package repocheck

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	root   = "../../.."
	module = "github.com/purecuda/purecuda/"
)

var update = flag.Bool("update", false, "add new exported names to the files in api/")

func goList(t *testing.T, args ...string) []string {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("needs the go command")
	}
	cmd := exec.Command("go", append([]string{"list"}, args...)...)
	cmd.Dir, cmd.Stderr = root, os.Stderr
	out, err := cmd.Output()
	require.NoError(t, err)
	return strings.Fields(string(out))
}

// publicPackages returns the packages that another module can import.
func publicPackages(t *testing.T) []string {
	return slices.DeleteFunc(goList(t, "-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, "./..."), func(path string) bool {
		return strings.Contains(path, "/internal/") || strings.HasPrefix(path, module+"examples/") || strings.HasPrefix(path, module+"ptx_test")
	})
}

// Each line of a file in api/ is a promise, so -update only ever adds lines.
func TestAPIKeepsItsPromises(t *testing.T) {
	paths, compiled := publicPackages(t), map[string]string{}
	for _, entry := range goList(t, append([]string{"-export", "-deps", "-f", "{{.ImportPath}}={{.Export}}"}, paths...)...) {
		path, file, _ := strings.Cut(entry, "=")
		compiled[path] = file
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })

	unvisited, err := filepath.Glob(filepath.Join(root, "api", "*.txt"))
	require.NoError(t, err)
	for _, path := range paths {
		pkg, err := packages.Import(path)
		require.NoError(t, err)
		file := filepath.Join(root, "api", pkg.Name()+".txt")
		unvisited = slices.DeleteFunc(unvisited, func(other string) bool { return other == file })
		text, _ := os.ReadFile(file) // a new package has none
		promised, have := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' }), surface(pkg)

		assert.Empty(t, without(promised, have), "%s has changed or lost these, which breaks programs", path)
		if added := without(have, promised); *update {
			all := slices.Sorted(slices.Values(append(promised, added...)))
			require.NoError(t, os.WriteFile(file, []byte(strings.Join(all, "\n")+"\n"), 0o600))
		} else {
			assert.Empty(t, added, "%s has new names; to promise them for good, run: go test ./internal/integration/repocheck -update", path)
		}
	}
	assert.Empty(t, unvisited, "these packages are gone")
}

func without(lines, others []string) []string {
	slices.Sort(others)
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		_, found := slices.BinarySearch(others, line)
		return found
	})
}

// surface lists all that a program can depend on, one fact a line.
func surface(pkg *types.Package) (lines []string) {
	for _, name := range pkg.Scope().Names() {
		switch obj := pkg.Scope().Lookup(name); obj := obj.(type) {
		case *types.Const:
			if obj.Exported() {
				lines = append(lines, fmt.Sprintf("const %s %s = %s", name, spell(obj.Type()), obj.Val().ExactString()))
			}
		case *types.Var:
			if obj.Exported() {
				lines = append(lines, fmt.Sprintf("var %s %s", name, spell(obj.Type())))
			}
		case *types.Func:
			if obj.Exported() {
				lines = append(lines, "func "+name+signature(obj.Signature()))
			}
		case *types.TypeName:
			if obj.Exported() {
				lines = append(lines, typeSurface(name, obj.Type())...)
			}
		}
	}
	return lines
}

func typeSurface(name string, typ types.Type) (lines []string) {
	if named, ok := types.Unalias(typ).(*types.Named); ok {
		name += typeParams(named.TypeParams())
	}
	say := func(format string, args ...any) { lines = append(lines, "type "+name+" "+fmt.Sprintf(format, args...)) }
	switch under := typ.Underlying().(type) {
	case *types.Struct:
		say("struct")
		for field := range under.Fields() {
			if field.Exported() {
				say("field %s %s", field.Name(), spell(field.Type()))
			}
		}
	case *types.Interface:
		// Programs may implement one that is not sealed, so that can never gain a method.
		if slices.ContainsFunc(slices.Collect(under.Methods()), func(m *types.Func) bool { return !m.Exported() }) {
			say("interface, sealed")
		} else {
			say("interface of %d methods", under.NumMethods())
		}
	case *types.Signature:
		say("func")
	default:
		say("%s", spell(under))
	}

	byValue := types.NewMethodSet(typ)
	for _, set := range []*types.MethodSet{byValue, types.NewMethodSet(types.NewPointer(typ))} {
		for method := range set.Methods() {
			switch m := method.Obj().(*types.Func); {
			case !m.Exported():
			case set == byValue:
				say("method %s%s", m.Name(), signature(m.Signature()))
			case byValue.Lookup(m.Pkg(), m.Name()) == nil:
				say("pointer method %s%s", m.Name(), signature(m.Signature()))
			}
		}
	}
	return lines
}

func spell(typ types.Type) string { return types.TypeString(typ, (*types.Package).Name) }

func typeParams(list *types.TypeParamList) string {
	var params []string
	for p := range list.TypeParams() {
		params = append(params, spell(p)+" "+spell(p.Constraint()))
	}
	if params == nil {
		return ""
	}
	return "[" + strings.Join(params, ", ") + "]"
}

// signature leaves out the names of parameters, which may change.
func signature(sig *types.Signature) string {
	unnamed := func(tuple *types.Tuple) *types.Tuple {
		var vars []*types.Var
		for v := range tuple.Variables() {
			vars = append(vars, types.NewParam(token.NoPos, nil, "", v.Type()))
		}
		return types.NewTuple(vars...)
	}
	bare := types.NewSignatureType(nil, nil, nil, unnamed(sig.Params()), unnamed(sig.Results()), sig.Variadic())
	return typeParams(sig.TypeParams()) + strings.TrimPrefix(spell(bare), "func")
}

func TestLibraryImportsOnlyPuregoAndX(t *testing.T) {
	packages := slices.DeleteFunc(publicPackages(t), func(path string) bool { return path == module+"cublas" }) // it has gonum too
	modules := goList(t, append([]string{"-deps", "-f", "{{with .Module}}{{.Path}}/{{end}}"}, packages...)...)
	require.Contains(t, modules, module)
	assert.Empty(t, slices.DeleteFunc(modules, func(path string) bool {
		return path == module || path == "github.com/ebitengine/purego/" || strings.HasPrefix(path, "golang.org/x/")
	}))
}
