package compiler_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/compiler"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

// newModule writes a module with these files, and returns its folder.
func newModule(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	files["go.mod"] = "module example.com/m\n\ngo 1.25\n"
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

func kernelOf(body string) string {
	return "\n//purecuda:for i\nfunc k(i int, x []int) { " + body + " }\n"
}

func TestLoadErrors(t *testing.T) {
	dir := newModule(t, map[string]string{"a/a.go": "package a\nfunc f() {", "b/b.go": "package b", "empty/README": ""})
	for pattern, want := range map[string]string{"./a": "a.go:2:11: expected", "./...": "names 2 packages", "./empty": "no Go files", "./missing": "missing"} {
		assert.ErrorContains(t, Err(compiler.Load(compiler.LoadConfig{Dir: dir, Pattern: pattern})), want)
	}
}

func TestTagsAndOverlay(t *testing.T) {
	dir := newModule(t, map[string]string{
		"a.go": "//go:build extra && purego && goptx\n\npackage m" + kernelOf("x[i] = value"),
		"b.go": "package m\nthis is replaced",
	})
	p := Must(compiler.Load(compiler.LoadConfig{
		Dir: dir, Tags: []string{"extra"}, Overlay: map[string][]byte{filepath.Join(dir, "b.go"): []byte("package m\nconst value = 987654321")},
	}))
	kernels := Must(p.Compile(compiler.Options{DumpIR: true}))
	require.Len(t, kernels, 1)
	assert.Contains(t, kernels[0].PTX, "987654321")
	assert.Contains(t, kernels[0].IR, "987654321")
	assert.Equal(t, "example.com/m/a.go", kernels[0].Sites[0].File)
}

// chain returns functions f0 to fn, of which each calls the next as body says.
func chain(n int, signature, body, last string) string {
	var source strings.Builder
	for i := range n {
		fmt.Fprintf(&source, "func f%d%s { %s }\n", i, signature, strings.ReplaceAll(body, "next", fmt.Sprint("f", i+1)))
	}
	return source.String() + fmt.Sprintf("func f%d%s { %s }\n", n, signature, last)
}

const manyErrors = `
func (Missing) m() {}
func (*Missing[T]) n() {}
type T struct{ a, a int; t T }
func (T) m() {}
func (T) m() {}
type T int
type G[X Missing] []X
type I interface{ Missing; m(Missing) }
func g[X Missing](x X) { g(x) }
func init() { missing() }
func _() { goto nowhere }
var _ = missing
var _, _ = two()
var a, b = c, 1, 2
var c, d = d, c
var a int
var uses = g[int]
var f = func() { missing() }
var good, bad = 1, missing
var any0 any = T{}
const x, y = missing
type A = [x]int
var array A
`

// Each case is a package of one module. Its kernel is refused with the text given, or compiles if there is none.
func TestPackages(t *testing.T) {
	cases := map[string]struct{ source, want string }{
		"unreached":     {`import "example.com/m/gone"` + "\nvar v = gone.V\ntype T struct{ gone.T }\nfunc (T) m() { gone.F() }" + kernelOf("x[i] = 1"), ""},
		"manyerrors":    {manyErrors + kernelOf("x[i] = 1"), ""},
		"missing":       {`import "example.com/m/gone"` + kernelOf("x[i] = gone.V"), "gone"},
		"badconstant":   {"const c = missing + 1" + kernelOf("x[i] = c"), "undefined: missing"},
		"badvariable":   {`var v int = "1"` + kernelOf("x[i] = v"), `cannot use "1"`},
		"badlibrary":    {`import "example.com/m/lib"` + kernelOf("x[i] = lib.Broken()"), "undefined: missing"},
		"goodlibrary":   {`import "example.com/m/lib"` + kernelOf("x[i] = lib.Fixed[i]"), ""},
		"badsyntax":     {`import "example.com/m/garbled"` + kernelOf("x[i] = garbled.F()"), "syntax error"},
		"importer":      {`import "example.com/m/lib"` + "\nfunc set() { lib.Open[0] = 1 }" + kernelOf("x[i] = lib.Open[i]"), "lib.Open is written at"},
		"embedded":      {"import _ \"embed\"\n//go:embed a.go\nvar text string" + kernelOf("x[i] = len(text)"), "no constant initialiser"},
		"assembly":      {"func fast() int" + kernelOf("x[i] = fast()"), "fast"},
		"onehost":       {"var level = 1" + kernelOf("x[i] = level"), "host_arm64.go"},
		"twice":         {"func k() {}" + kernelOf("x[i] = 1"), "twice"},
		"deep":          {chain(300, "(n int) int", "return next(n) + 1", "return n") + kernelOf("x[i] = f0(i)"), "nested more than 200 deep"},
		"manycalls":     {chain(40, "(n int) int", "return next(n) ^ next(n*3)", "return n*n") + kernelOf("x[i] = f0(i)"), ""},
		"manycopies":    {chain(40, "(g func())", "next(g); next(g)", "g()") + kernelOf("f0(func() { x[i]++ })"), "reaches too much code"},
		"largevalues":   {"func f(a [1 << 14]int) [1 << 14]int { return a }" + kernelOf("x[i] = f([1 << 14]int{7: i})[x[i]]"), ""},
		"manyemptyones": {kernelOf("var a, b [1 << 40]struct{}; if a == b { x[i] = len(a) }"), ""},
	}
	files := map[string]string{
		"lib/lib.go":            "package lib\nvar Fixed, Open = [2]int{1, 2}, [2]int{3, 4}\nfunc Broken() int { return missing }",
		"garbled/garbled.go":    "package garbled\nfunc F() int { return 1 }\nfunc G( {",
		"onehost/host_arm64.go": "package onehost\nfunc init() { level = 2 }",
	}
	var patterns []string
	for name, c := range cases {
		files[name+"/a.go"], patterns = "package "+name+"\n"+c.source, append(patterns, "./"+name)
	}
	for _, p := range Must(compiler.LoadAll(compiler.LoadConfig{Dir: newModule(t, files)}, patterns...)) {
		t.Run(p.Types.Name(), func(t *testing.T) {
			kernels, err := p.Compile(compiler.Options{})
			if want := cases[p.Types.Name()].want; want != "" {
				require.ErrorContains(t, err, want)
				assert.NotContains(t, err.Error(), "internal error")
			} else {
				require.NoError(t, err)
				assert.Len(t, kernels, 1)
			}
		})
	}
}
