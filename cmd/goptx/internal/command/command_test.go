package command

import (
	"go/format"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const scale = `package p

// scale doubles x.
//
//purecuda:for i
func scale(i int, x []int32) { x[i] *= 2 }
`

const fill = `
//purecuda:for i
func fillAll(i int, x []int32) { x[i] = 1 }
`

// enterModule makes a module that has files and requires this checkout, and goes into it.
func enterModule(t *testing.T, files map[string]string) {
	t.Helper()
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("needs the go command")
	}
	root, err := filepath.Abs("../../../..")
	require.NoError(t, err)
	_, requires, _ := strings.Cut(read(t, filepath.Join(root, "go.mod")), "\n")
	sums := read(t, filepath.Join(root, "go.sum"))
	dir := filepath.Join(t.TempDir(), "my módulo")
	require.NoError(t, os.Mkdir(dir, 0o777))
	t.Chdir(dir)
	t.Setenv("GOWORK", "off")
	write(t, "go.sum", sums)
	write(t, "go.mod", "module example.com/p\n"+requires+
		"require github.com/purecuda/purecuda v0.0.0\nreplace github.com/purecuda/purecuda => \""+filepath.ToSlash(root)+"\"\n")
	for name, text := range files {
		write(t, name, text)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

// outputs returns the files in the current folder that have a name like goptx's.
func outputs(t *testing.T) map[string]string {
	t.Helper()
	names, err := filepath.Glob("goptx_*")
	require.NoError(t, err)
	files := map[string]string{}
	for _, name := range names {
		files[name] = read(t, name)
	}
	return files
}

func names(files map[string]string) []string { return slices.Sorted(maps.Keys(files)) }

// goptx runs the command, checks its exit code, and returns all that it printed.
func goptx(t *testing.T, want int, args ...string) string {
	t.Helper()
	var out strings.Builder
	require.Equal(t, want, Run(args, &out, &out), out.String())
	return filepath.ToSlash(out.String())
}

func goCommand(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.Command("go", args...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

func TestUsage(t *testing.T) {
	assert.Contains(t, goptx(t, exitOK, "-h"), "-check")
	for text, args := range map[string][]string{
		"not defined":   {"-chek"},
		"from sm_60 on": {"-arch", "sm_52"},
		"such as sm_80": {".", "-arch", "ampere"},
		"is a file":     {"kernels.go"},
		"want a name":   {"-o", "../elsewhere"},
	} {
		assert.Contains(t, goptx(t, exitUsage, args...), text)
	}
}

func TestOutputFollowsTheSource(t *testing.T) {
	enterModule(t, map[string]string{"p.go": scale + fill, "host.go": "package p\n\nvar _ = Scale\n", "mine.ptx": "// by hand"})
	assert.Contains(t, goptx(t, exitStale, "-check"), "./goptx_gen.go is missing or out of date")
	assert.Empty(t, outputs(t))

	assert.Empty(t, goptx(t, exitOK))
	first := outputs(t)
	assert.Equal(t, []string{"goptx_fill_all.ptx", "goptx_gen.go", "goptx_scale.ptx"}, names(first))
	assert.Contains(t, first["goptx_gen.go"], "// Scale doubles x.\n//\n// It launches scale in p.go.\nfunc Scale(s *driver.Stream, n int, x devmem.Mem[int32]) error {")
	formatted, err := format.Source([]byte(first["goptx_gen.go"]))
	require.NoError(t, err)
	assert.Equal(t, string(formatted), first["goptx_gen.go"])
	goptx(t, exitOK, "-check")

	write(t, "p.go", scale)
	assert.Contains(t, goptx(t, exitStale, "-check"), "./goptx_fill_all.ptx is no longer needed")
	write(t, "goptx_gen.go", first["goptx_gen.go"]+"<<<<<<< a merge conflict\n")
	goptx(t, exitOK)
	assert.Equal(t, []string{"goptx_gen.go", "goptx_scale.ptx"}, names(outputs(t)))
	assert.Equal(t, first["goptx_scale.ptx"], outputs(t)["goptx_scale.ptx"])

	write(t, "p.go", "package p\n")
	goptx(t, exitOK)
	assert.Empty(t, outputs(t))
	assert.FileExists(t, "mine.ptx")
	assert.Contains(t, goptx(t, exitFailed), "has no kernel")
}

func TestErrorLeavesEarlierOutput(t *testing.T) {
	enterModule(t, map[string]string{"p.go": scale})
	goptx(t, exitOK)
	before, changed := outputs(t), strings.Replace(scale, "*= 2", "*= 3", 1)
	for _, c := range []struct {
		more string
		want []string
	}{
		{"\n//purecuda:for i\nfunc a(i int) { go a(i) }\n\n//purecuda:fro i\nfunc b(i int) {}\n", []string{"./p.go:9:", "./p.go:11:"}},
		{"\nfunc Scale() {}\n", []string{"./p.go:6:", "p.go declares that name", "name="}},
		{"\n//purecuda:operator\nfunc Add(a, b int) int { return a + b }\n", []string{"./p.go:9:", "the algo.Op of Add would be Add", "name="}},
		{"\n//purecuda:operator\nfunc add(a, b int) int { defer println(); return a }\n", []string{"./p.go:9:", "defer needs the Go runtime"}},
		{"\n//purecuda:for i\nfunc broken(i int) {", []string{"./p.go:9:"}},
	} {
		write(t, "p.go", changed+c.more)
		out := goptx(t, exitFailed)
		for _, want := range c.want {
			assert.Contains(t, out, want)
		}
		assert.Equal(t, before, outputs(t))
	}
}

func TestFilesOfOthersAreNotReplaced(t *testing.T) {
	enterModule(t, map[string]string{"p.go": scale})
	for name, text := range map[string]string{"goptx_gen.go": "package p\n", "goptx_scale.ptx": "// by hand"} {
		write(t, name, text)
		assert.Contains(t, goptx(t, exitFailed), name+" was not written by goptx")
		assert.Equal(t, map[string]string{name: text}, outputs(t))
		require.NoError(t, os.Remove(name))
	}
	goptx(t, exitOK, "-o", "kernels")
	assert.FileExists(t, "kernels_scale.ptx")
}

func TestFilesAsWindowsSavesThem(t *testing.T) {
	enterModule(t, map[string]string{"p.go": scale})
	goptx(t, exitOK)
	for name, text := range outputs(t) {
		write(t, name, strings.ReplaceAll(text, "\n", "\r\n"))
	}
	write(t, "p.go", "\uFEFF"+strings.ReplaceAll(scale, "\n", " \r\n"))
	goptx(t, exitOK, "-check")
}

func TestFlags(t *testing.T) {
	enterModule(t, map[string]string{
		"a/p.go": "//go:build fast && !js\n\n" + scale, "a/slow.go": "//go:build !fast\n\npackage p\n\nfunc Scale() {}\n", "b/b.go": "package b\n",
	})
	out := goptx(t, exitOK, "./...", "-tags", "x,fast", "-arch", "sm_80", "-preload", "-report", "-ir")
	assert.Regexp(t, `\./a/p.go:8:\S* Scale: bounds check`, out)
	assert.Contains(t, out, "store")
	assert.Contains(t, read(t, "a/goptx_scale.ptx"), ".target sm_80")
	assert.Contains(t, read(t, "a/goptx_gen.go"), "\n//go:build fast && !js\n")
	assert.Contains(t, read(t, "a/goptx_gen.go"), "func Preload(ctx context.Context, dev *driver.Device) error")
	assert.Contains(t, goptx(t, exitFailed, "./b"), "has no kernel")
	assert.Contains(t, goptx(t, exitFailed, "./missing"), "missing")
}

// The package takes every name that the generated code would like, and its kernels hide more.
func TestGeneratedCodeCompilesAmongAwkwardNames(t *testing.T) {
	enterModule(t, map[string]string{
		"v2/abi/abi.go": "package other\n\ntype Word uint32\n\ntype Words []Word\n",
		"p.go": `package p

import (
	other "example.com/p/v2/abi"
	g "github.com/purecuda/purecuda/gpu"
)

var abi, driver, devmem, views, gpu, context, lowKernel, lowOnCPU, a, call, total, at int

func min(x, y string) string { return x + y }

type matrix = g.Matrix[other.Word]

//purecuda:for end,value reduce=min
func low(end, value int, dst other.Words, low matrix, s, l, other other.Word, abipkg struct{ unsafe, structs int }) other.Word {
	return dst[end] + low.At(end, value) + s + l + other
}

//purecuda:kernel
func nothing() {}

//purecuda:kernel name=fooBar shared=cfg
func größe(cfg *[4]byte, _ g.Thread, true bool) {}

//purecuda:kernel name=FooBar
func again(g.Thread, int) {}
`,
	})
	goptx(t, exitOK, "-preload")
	goCommand(t, "vet", ".")
	assert.Len(t, outputs(t), 5)
}

// Algo's kernels must compile for the smallest and the largest elements, or such an operator could not even serve reduce=.
func TestOperatorsOfAnySize(t *testing.T) {
	enterModule(t, map[string]string{"p.go": `package p

var algo, abi int

func zero[T any]() (_ T) { return }

// last keeps b.
//
//purecuda:operator identity=zero types=struct{},[256]uint64
func last[T any](_, b T) T { return b }
`})
	goptx(t, exitOK, "-preload")
	assert.Regexp(t, `var Last256Uint64 = algo\w+\.Op\[\[256\]uint64\]`, read(t, "goptx_gen.go"))
	goCommand(t, "vet", ".")
}

func TestToolInAVendoredModule(t *testing.T) {
	enterModule(t, map[string]string{"p.go": scale + "\n//purecuda:operator\nfunc last(_, b int) int { return b }\n"})
	goCommand(t, "mod", "edit", "-tool", "github.com/purecuda/purecuda/cmd/goptx")
	goCommand(t, "mod", "vendor")
	goptx(t, exitOK)
	// Listing is enough to show that nothing is missing, and does not compile it all again.
	assert.Contains(t, filepath.ToSlash(goCommand(t, "list", "-deps", "-f", "{{.Dir}}", ".", "tool")), "vendor/github.com/purecuda/purecuda/gpu/abi")
}
