package command

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/gen/internal/nvcctest"
)

// awkwardSource has all that makes nvcc write a path, a hash or its process id.
const awkwardSource = `#include <assert.h>
#include <purecuda.cuh>
#include "twice.cuh"
namespace {
// func has a keyword for a name.
__global__ void func(purecuda::Vector<int> range) {
  assert(range.len > 0);
  range[0] = twice(range[max(PAIR)]);
}
}
`

func TestOutputIsTheSameInAnyFolder(t *testing.T) {
	nvcctest.Real(t)
	var trees []map[string]string
	for range 2 {
		inFolder(t, map[string]string{
			"go.mod":               "module m",
			"my sörce/kérnel 1.cu": "\uFEFF" + strings.ReplaceAll(awkwardSource, "\n", "\r\n"),
			"in c,d/twice.cuh":     "\uFEFFstatic __device__ int twice(int n) { return 2 * n; }\r\n",
		})
		source, err := filepath.Abs("my sörce/kérnel 1.cu")
		require.NoError(t, err)
		mustRun(t, "-I", "in c,d", "-DPAIR=1,2", source, "--", "-lineinfo")
		trees = append(trees, tree(t))
	}
	assert.Equal(t, trees[0], trees[1])
	assert.Contains(t, trees[0]["kérnel_1.ptx"], `"../in c,d/twice.cuh"`)
	assert.Contains(t, trees[0]["kérnel_1_gen.go"], `// Func has a keyword for a name.
//
// It launches func in kérnel 1.cu.
func Func(s *driver.Stream, cfg driver.LaunchConfig, rangeArg views.Vector[int32]) error {`)
}

func TestCompileErrorHasFileAndLine(t *testing.T) {
	nvcctest.Real(t)
	inFolder(t, map[string]string{"k.cu": "__global__ void k() {\n  oops = 1;\n}\n", "k.ptx": "earlier"})
	before := tree(t)
	code, output := run(t, "k.cu")
	assert.Equal(t, exitFailed, code)
	assert.Contains(t, output, `k.cu(2): error: identifier "oops" is undefined`)
	assert.Equal(t, before, tree(t))
}

func TestInlinePTXIsChecked(t *testing.T) {
	nvcctest.Real(t)
	inFolder(t, map[string]string{"k.cu": `__global__ void k() { asm("elect.sync _|_, 1;"); }`})
	code, output := run(t, "k.cu")
	assert.Equal(t, exitFailed, code)
	assert.Contains(t, output, "ptxas")
}

func TestRelocatableCodeFromAnOddFile(t *testing.T) {
	nvcctest.Real(t)
	inFolder(t, map[string]string{"k.CU": "\r// put stores.\r__global__ void put(float* out, int n) { *out = n; }\r"})
	mustRun(t, "k.CU", "--", "-rdc=true")
	assert.Contains(t, tree(t)["k_gen.go"], `// Put stores.
//
// It launches put in k.CU.
func Put(s *driver.Stream, cfg driver.LaunchConfig, out devmem.Mem[float32], n int) error {`)
}

// TestAnotherModule runs gen as its users do, and has Go check a substitution.
func TestAnotherModule(t *testing.T) {
	nvcctest.Real(t)
	checkout, err := filepath.Abs("../../..")
	require.NoError(t, err)
	sums, err := os.ReadFile(filepath.Join(checkout, "go.sum"))
	require.NoError(t, err)
	inFolder(t, map[string]string{
		"go.mod": "module example.com/app\ngo 1.25.0\nrequire github.com/purecuda/purecuda v0.0.0\n" +
			"replace github.com/purecuda/purecuda => \"" + filepath.ToSlash(checkout) + "\"\n",
		"go.sum":      string(sums),
		"field/fp.go": "package field\ntype Element [2]uint32\n",
		"k.cu":        "struct Fp { unsigned v[2]; };\nstruct Job { int n; Fp x; };\n__global__ void put(Fp* out, Job job) { *out = job.x; }\n",
		"generate.go": "package main\n//go:generate go run github.com/purecuda/purecuda/gen -type Fp=example.com/app/field.Element k.cu\n",
		"main.go": `package main

import ("fmt"; "example.com/app/field"; "github.com/purecuda/purecuda/devmem"; "github.com/purecuda/purecuda/driver")

func main() {
	s := driver.CPU().Stream()
	out, _ := devmem.Alloc[field.Element](s, 1)
	fmt.Println(Put(s, driver.Linear(1), out, Job{X: field.Element{3, 4}}))
	fmt.Println(out.Download(s))
}
`,
	})
	t.Setenv("GOFLAGS", "-mod=mod")
	t.Setenv("GOWORK", "off")
	t.Setenv("CGO_ENABLED", "0")
	goTool := func(args ...string) (string, error) {
		out, err := exec.CommandContext(t.Context(), "go", args...).CombinedOutput()
		return string(out), err
	}
	out, err := goTool("generate")
	require.NoError(t, err, out)
	out, err = goTool("run", ".")
	require.NoError(t, err, out)
	assert.Contains(t, out, "<nil>\n[[3 4]] <nil>\n")

	for element, want := range map[string]string{"[3]uint32": "as [8]byte", "[1]uint64": "as [12]byte"} {
		nvcctest.WriteFiles(t, ".", map[string]string{"field/fp.go": "package field\ntype Element " + element})
		out, err = goTool("build")
		assert.Error(t, err)
		assert.Contains(t, out, want, "the wrong size, or an alignment that moves Job.X")
	}
}

// BenchmarkTypePass sets finding a source's types against compiling it. gen does the two side by side.
func BenchmarkTypePass(b *testing.B) {
	nvcctest.Real(b)
	for _, source := range []string{"../../../ptx/transpose.cu", "../../../ptx/select.cu", "../kerneltest/views.cu"} {
		b.Run(filepath.Base(source), func(b *testing.B) {
			var compiling, typing time.Duration
			for b.Loop() {
				build, err := newBuild(b.Context(), &options{}, source)
				require.NoError(b, err)
				b.Cleanup(build.Close)
				start := time.Now()
				text, _, err := build.PTX(b.Context())
				require.NoError(b, err)
				compiled := time.Now()
				debug, err := build.Debug(b.Context())
				require.NoError(b, err)
				_, err = describe(&options{}, text, debug)
				require.NoError(b, err)
				compiling, typing = compiling+compiled.Sub(start), typing+time.Since(compiled)
			}
			b.ReportMetric(float64(typing)/float64(compiling), "x-compile")
		})
	}
}
