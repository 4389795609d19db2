package translate

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/gen/internal/cxx"
	"github.com/purecuda/purecuda/gen/internal/nvcctest"
	"github.com/purecuda/purecuda/internal/bindgen"
)

// Package kerneltest compares whole files, made from real sources, with ones
// that it runs. These tests cover the choices that those do not make.

var (
	cInt   = &cxx.Type{Kind: cxx.Signed, Decl: cxx.Decl{Name: "int"}, Size: 4}
	cFloat = &cxx.Type{Kind: cxx.Float, Decl: cxx.Decl{Name: "float"}, Size: 4}
)

func wrap(kind cxx.Kind, name string, elem *cxx.Type) *cxx.Type {
	return &cxx.Type{Kind: kind, Decl: cxx.Decl{Name: name}, Elem: elem, Size: elem.Size}
}

func record(name, file string) *cxx.Type {
	return &cxx.Type{Kind: cxx.Struct, Decl: cxx.Decl{Name: name, File: file}, Size: 4, Fields: []cxx.Field{{Name: "v", Type: cFloat}}}
}

func kernel(name string, types ...*cxx.Type) cxx.Kernel {
	k := cxx.Kernel{Decl: cxx.Decl{Name: name, File: "k.cu"}, Symbol: name}
	for i, t := range types {
		k.Params = append(k.Params, cxx.Param{Name: string(rune('a' + i)), Type: t})
	}
	return k
}

// emit writes stem_gen.go into dir, and returns it with single spaces.
func emit(t *testing.T, dir, stem string, cfg Config, unit cxx.Unit) string {
	t.Helper()
	var err error
	cfg.Package, err = bindgen.ReadPackage(Generator, filepath.Join(dir, stem+"_gen.go"))
	require.NoError(t, err)
	cfg.Package.Name, cfg.Source, cfg.Stem = "p", stem+".cu", stem
	result, err := Go(&unit, cfg)
	require.NoError(t, err)
	assert.Empty(t, result.Unused)
	nvcctest.WriteFiles(t, dir, map[string]string{stem + "_gen.go": string(result.Source)})
	return strings.Join(strings.Fields(string(result.Source)), " ")
}

func kernels(k ...cxx.Kernel) cxx.Unit { return cxx.Unit{Kernels: k} }

func TestSubstitutions(t *testing.T) {
	fp := record("ns::Fp<curves::Bn254, 8>", "k.cu")
	for _, tt := range []struct {
		flag      string
		typ       *cxx.Type
		param, in string
	}{
		{"Fp=example.com/go-field/v2.E", fp, "a gofield.E)", `gofield "example.com/go-field/v2"`},
		{"ns::Fp<Bn254,8>=example.com/driver.E", fp, "a driverpkg.E)", `driverpkg "example.com/driver"`},
		{"other::Fp=E", record("Fp", "k.cu"), "a E)", "_ [4]byte = [unsafe.Sizeof([1]E{})]byte{}"},
		{"Fp=example.com/m/p.E", fp, "a E)", `import ( _ "embed" "unsafe" "github.com/purecuda/purecuda/driver" )`},
		{"int=int32", cInt, "a int32)", "driver.AddValue(args, a)"},
		{"float=github.com/purecuda/purecuda/views.Order", cFloat, "a views.Order)", `driver" "github.com/purecuda/purecuda/views" )`},
		{"Count=uint32", wrap(cxx.Pointer, "", wrap(cxx.Const, "", wrap(cxx.Typedef, "Count", cInt))), "a devmem.Mem[uint32])", "driver.Read"},
	} {
		root := t.TempDir()
		nvcctest.WriteFiles(t, root, map[string]string{"go.mod": "// m\nmodule example.com/m\n"})
		s, err := ParseSubstitution(tt.flag)
		require.NoError(t, err)
		got := emit(t, filepath.Join(root, "p"), "k", Config{Types: []Substitution{s}}, kernels(kernel("k", tt.typ)))
		assert.Contains(t, got, tt.param, tt.flag)
		assert.Contains(t, got, tt.in, tt.flag)
	}

	elsewhere := []Substitution{{CType: "other::Fp", Name: "E"}, {CType: "Fp<Bls381,8>", Name: "E"}}
	result, err := Go(&cxx.Unit{Kernels: []cxx.Kernel{kernel("k", fp)}}, Config{Stem: "k", Package: bindgen.Package{Name: "p"}, Types: elsewhere})
	require.NoError(t, err)
	assert.Equal(t, elsewhere, result.Unused)
}

func TestFilesOfOnePackage(t *testing.T) {
	dir := t.TempDir()
	nvcctest.WriteFiles(t, dir, map[string]string{"own.go": "package p\ntype Mine int\nfunc (Mine) Blur() {}\nconst blurPTX = 1"})
	blur := kernels(kernel("blur", record("Shared", "s.cuh"), record("Params", "blur.cu"), record("Mine", "s.cuh"), record("Blur", "s.cuh")))
	edge := kernels(kernel("edge", record("Shared", "s.cuh"), record("Params", "edge.cu"), record("Mine", "s.cuh"), record("Blur", "s.cuh")))

	first, second := emit(t, dir, "blur", Config{}, blur), emit(t, dir, "edge", Config{}, edge)
	assert.Contains(t, first, "a Shared, b Params, c MineType, d BlurType)")
	assert.Contains(t, first, "var blurPTX2 string")
	assert.Contains(t, second, "a Shared, b EdgeParams, c MineType, d BlurType)")
	assert.Equal(t, 1, strings.Count(second, " type "))
	assert.Contains(t, second, "_ = Shared(struct { _ structs.HostLayout V float32 }{})")

	assert.Equal(t, second, emit(t, dir, "edge", Config{}, edge), "whichever is generated again")
	assert.Equal(t, first, emit(t, dir, "blur", Config{}, blur))
	assert.Contains(t, emit(t, dir, "blur4", Config{Prefix: "wide"}, blur), "func wideBlur(s *driver.Stream, cfg driver.LaunchConfig, a wideShared,")
}

func TestPreload(t *testing.T) {
	k := kernel("blur", cInt)
	k.Params[0].Name = "context"
	assert.NotContains(t, emit(t, t.TempDir(), "box_blur", Config{}, kernels(k)), "Preload")

	dir := t.TempDir()
	nvcctest.WriteFiles(t, dir, map[string]string{"own.go": "package p\nvar context int\nfunc PreloadEdge() {}"})
	got := emit(t, dir, "box_blur", Config{Prefix: "wide", Preload: true}, kernels(k))
	assert.Contains(t, got, "cfg driver.LaunchConfig, context int) error")
	assert.Contains(t, got, "func widePreloadBoxBlur(ctx contextpkg.Context, dev *driver.Device) error { return dev.Preload(ctx, boxBlurModule) }")

	pkg, err := bindgen.ReadPackage(Generator, filepath.Join(dir, "edge_gen.go"))
	require.NoError(t, err)
	_, err = Go(&cxx.Unit{Kernels: []cxx.Kernel{k}}, Config{Stem: "edge", Package: pkg, Preload: true})
	assert.ErrorContains(t, err, "-preload: own.go already declares PreloadEdge")
}

func TestHalfTypes(t *testing.T) {
	unit := kernels(kernel("k", record("__half", "cuda_fp16.hpp"), record("__nv_bfloat162", "cuda_bf16.hpp")))
	assert.Contains(t, emit(t, t.TempDir(), "k", Config{}, unit), "a uint16, b [2]uint16)")

	dir := t.TempDir()
	nvcctest.WriteFiles(t, dir, map[string]string{"own.go": "package p\nconst half = 0.5"})
	got := emit(t, dir, "k", Config{Half: true}, unit)
	assert.Contains(t, got, `halfpkg "github.com/purecuda/purecuda/half"`)
	assert.Contains(t, got, "a halfpkg.Float16, b [2]halfpkg.BFloat16)")
}

func TestOverloads(t *testing.T) {
	got := emit(t, t.TempDir(), "k", Config{}, kernels(
		kernel("add", cFloat), kernel("add", cFloat, cInt), kernel("add", cFloat, record("ns::Pair", "k.cu")),
		kernel("do_it", cInt), kernel("doIt", cInt),
	))
	for _, name := range []string{"Add", "AddInt32", "AddPair", "DoIt", "DoIt2"} {
		assert.Contains(t, got, "func "+name+"(")
	}
}

func TestCommentsAreNeverDirectives(t *testing.T) {
	k := kernel("k")
	k.Doc = "go:generate false\nline x.go:1"
	got := emit(t, t.TempDir(), "k", Config{}, kernels(k))
	assert.Contains(t, got, "// K launches k in k.cu. // // go:generate false // line x.go:1 func K(")
}

func TestVariableThatGoCannotExpress(t *testing.T) {
	table := record("Table", "k.cu")
	table.Fields = append(table.Fields, cxx.Field{Name: "f", Type: &cxx.Type{Kind: cxx.Unsupported}})
	got := emit(t, t.TempDir(), "k", Config{}, cxx.Unit{Variables: []cxx.Variable{{Decl: cxx.Decl{Name: "table"}, Symbol: "table", Type: table}}})
	assert.Contains(t, got, "func TableVar(dev *driver.Device) (devmem.Slice[byte], error)")
	assert.NotContains(t, got, "structs")
}
