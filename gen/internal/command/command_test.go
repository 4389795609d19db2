package command

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/gen/internal/nvcctest"
)

const tinyPTX = ".version 8.1\n.target sm_60\n.address_size 64\n.visible .entry tick(.param .u32 n)\n{\nret;\n}\n"

const readsTable = `.version 8.1
.target sm_60
.address_size 64
.extern .const .b32 table[4];
.visible .entry look() { .reg .b32 %r; ld.const.b32 %r, [table+4]; ret; }
`

// inFolder moves to a new folder, named pkg, that holds files.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "pkg")
	require.NoError(t, os.Mkdir(dir, 0o755))
	nvcctest.WriteFiles(t, dir, files)
	t.Chdir(dir)
	t.Setenv("GOPACKAGE", "")
}

func run(t *testing.T, args ...string) (code int, output string) {
	t.Helper()
	var out strings.Builder
	return Run(t.Context(), args, &out, &out), out.String()
}

func mustRun(t *testing.T, args ...string) {
	t.Helper()
	code, output := run(t, args...)
	require.Equal(t, exitOK, code, output)
}

// tree returns every file under the current folder.
func tree(t *testing.T) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, filepath.WalkDir(".", func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || filepath.Ext(path) == ".args" {
			return err
		}
		text, err := os.ReadFile(path)
		files[filepath.ToSlash(path)] = string(text)
		return err
	}))
	return files
}

func TestHelpListsEveryFlag(t *testing.T) {
	code, output := run(t, "-h")
	assert.Equal(t, exitOK, code)
	new(options).flagSet().VisitAll(func(f *flag.Flag) { assert.Contains(t, output, "\n  -"+f.Name+" ") })
}

func TestBadUsage(t *testing.T) {
	for args, want := range map[string]string{
		"":                        "no .cu or .ptx file",
		"-nope k.cu":              "not defined: -nope",
		"k.cu -o":                 "needs an argument",
		"k.cpp":                   "neither a .cu nor a .ptx file",
		"-arch hopper k.cu":       "such as sm_80",
		"-pkg a-b k.cu":           "not a package name",
		"-prefix 1 k.cu":          "cannot start a Go name",
		"-D= k.cu":                "empty",
		"-type Fp k.cu":           "want CTYPE=IMPORTPATH.NAME",
		"-type Fp=a/b k.cu":       "want CTYPE=IMPORTPATH.NAME",
		"-type Fp=a.hidden k.cu":  "want CTYPE=IMPORTPATH.NAME",
		"-ptx-only k.ptx":         "PTX already",
		"-preload -ptx-only k.cu": "writes no Go",
		"a/k.cu b/k.cu":           "would both write k.ptx",
	} {
		code, output := run(t, strings.Fields(args)...)
		assert.Equal(t, exitUsage, code, args)
		assert.Contains(t, output, want, args)
	}
}

func TestOutputs(t *testing.T) {
	for _, tt := range []struct {
		name      string
		files     map[string]string
		args      []string
		stem, pkg string
	}{
		{"by default", nil, nil, "my_k", "pkg"},
		{"a name", nil, []string{"-o", "sub/x"}, "sub/x", "sub"},
		{"the Go file's name", nil, []string{"-o", "x_gen.go", "-pkg", "p"}, "x", "p"},
		{"a new folder", nil, []string{"-o", "My-Dir/"}, "My-Dir/my_k", "mydir"},
		{"a keyword's folder", nil, []string{"-o", "func/_"}, "func/kernels", "kernels"},
		{
			"a package that is there",
			map[string]string{"d/a.go": "\uFEFFpackage there\r\nfunc {", "d/tool.go": "//go:build ignore\n\npackage main", "d/z_test.go": "package x_test"},
			[]string{"-o", "d"}, "d/my_k", "there",
		},
	} {
		t.Run(tt.name, func(t *testing.T) {
			inFolder(t, tt.files)
			text := "\uFEFF" + strings.ReplaceAll(tinyPTX, "\n", "\r\n")
			nvcctest.WriteFiles(t, ".", map[string]string{"in put/my k.ptx": text})
			mustRun(t, append([]string{"in put/my k.ptx"}, tt.args...)...)
			files := tree(t)
			assert.Len(t, files, len(tt.files)+3)
			assert.Equal(t, text, files[tt.stem+".ptx"])
			assert.Contains(t, files[tt.stem+"_gen.go"], "\npackage "+tt.pkg+"\n")
			assert.Contains(t, files[tt.stem+"_gen.go"], "func Tick(s *driver.Stream, cfg driver.LaunchConfig, arg0 uint32) error {")
		})
	}
}

func TestPackageOfGoGenerate(t *testing.T) {
	inFolder(t, map[string]string{"k.ptx": tinyPTX})
	t.Setenv("GOPACKAGE", "mine_test")
	mustRun(t, "k.ptx")
	assert.Contains(t, tree(t)["k_gen.go"], "\npackage mine\n")
}

func TestCheck(t *testing.T) {
	inFolder(t, map[string]string{"src/k.ptx": tinyPTX})
	check := func(want int, stale ...string) {
		t.Helper()
		before := tree(t)
		code, output := run(t, "-check", "src/k.ptx")
		assert.Equal(t, want, code)
		assert.Equal(t, len(stale), strings.Count(output, "\n"), output)
		for _, name := range stale {
			assert.Contains(t, output, " "+name+" is missing or out of date")
		}
		assert.Equal(t, before, tree(t))
	}
	check(exitStale, "k.ptx", "k_gen.go")
	mustRun(t, "src/k.ptx")
	check(exitOK)
	nvcctest.WriteFiles(t, ".", map[string]string{"k_gen.go": strings.ReplaceAll(tree(t)["k_gen.go"], "\n", "\r\n")})
	check(exitOK)
	nvcctest.WriteFiles(t, ".", map[string]string{"src/k.ptx": tinyPTX + "// changed\n"})
	check(exitStale, "k.ptx")
}

func TestCompilerArguments(t *testing.T) {
	nvcctest.Fake(t)
	inFolder(t, map[string]string{"src/k.cu": "", "src/k.cu-ptx": tinyPTX, "src/k.cu.log": "k.cu(1): warning", "inc/a.cuh": ""})
	code, output := run(t, "-ptx-only", "-Iinc", "-DPAIR=1,2", "src/k.cu", "-D", "ON", "-arch", "sm_90a", "--", "-lineinfo")
	assert.Equal(t, exitOK, code)
	assert.Equal(t, "k.cu(1): warning\n", output)
	args, err := os.ReadFile("src/nvcc-ptx.args")
	require.NoError(t, err)
	assert.Regexp(t, `^-ptx\n-arch=compute_90a\n-I.*\n-I\.\./inc\n-DPAIR=1\\,2\n-DON\n-lineinfo\n-o\n.*\nk\.cu\n$`, string(args))
	assert.Equal(t, tinyPTX, tree(t)["k.ptx"])
	assert.NoFileExists(t, "k_gen.go")
	assert.NoFileExists(t, "src/nvcc-cubin.args")
}

func TestUnusedTypeIsOneThatNoSourceHas(t *testing.T) {
	inFolder(t, map[string]string{"a.ptx": tinyPTX, "b.ptx": strings.NewReplacer("tick", "tock", "u32", "u16").Replace(tinyPTX)})
	code, output := run(t, "-type", "uint32=Ticks", "-type", "uint16=Tocks", "-type", "Fp=Element", "a.ptx", "b.ptx")
	assert.Equal(t, exitOK, code)
	assert.Equal(t, "gen: warning: -type Fp: no parameter or variable has that type\n", output)
}

func TestLinkedSourcesAreCurrentAfterOneRun(t *testing.T) {
	table := tinyPTX + ".visible .const .b32 table[4];\n"
	inFolder(t, map[string]string{"src/look.ptx": readsTable, "src/table.ptx": table})
	mustRun(t, "src/table.ptx") // which gives it a module of its own
	mustRun(t, "-preload", "src/look.ptx", "src/table.ptx")
	mustRun(t, "-check", "-preload", "src/look.ptx", "src/table.ptx")
	assert.Contains(t, tree(t)["look_gen.go"], "lookModule = driver.NewLinkedModule(lookPTX, lookTablePTX)")
	assert.Contains(t, tree(t)["table_gen.go"], "tableModule = lookModule")
}

func TestHintAtTheArchitecture(t *testing.T) {
	nvcctest.Fake(t)
	for _, tt := range []struct{ arch, log, want string }{
		{"sm_60", "k.cu(2): error: name must be a namespace name\n  using namespace nvcuda;", "-arch sm_70"},
		{"sm_75", `error: incomplete type\n  wmma::fragment<wmma::matrix_a, 16, 16, 16, __nv_bfloat16> a;`, "-arch sm_80"},
		{"sm_80", "error   : Instruction 'elect' requires .target sm_90 or higher", "-arch sm_90"},
		{"sm_90a", `error: namespace "nvcuda::wmma" has no member "oops"`, ""},
		{"sm_60", `error: identifier "oops" is undefined`, ""},
	} {
		inFolder(t, map[string]string{"k.cu": "", "k.cu.log": tt.log})
		_, output := run(t, "-arch", tt.arch, "k.cu")
		_, hint, _ := strings.Cut(output, "try gen ")
		assert.Equal(t, tt.want, strings.TrimSpace(hint), output)
	}
}

func TestFailureLeavesEarlierOutput(t *testing.T) {
	nvcctest.Fake(t)
	changed := strings.ReplaceAll(tinyPTX, "tick", "tock")
	for _, tt := range []struct {
		name       string
		files      map[string]string
		args, want string
	}{
		{"a missing source", nil, "k.cu", "k.cu: open k.cu"},
		{"UTF-16", map[string]string{"k.cu": "\xFF\xFEa\x00"}, "k.cu", "save it as UTF-8"},
		{"a missing nvcc", map[string]string{"k.cu": ""}, "-nvcc ./none k.cu", "micromamba create"},
		{"a missing folder", map[string]string{"k.cu": ""}, "-I none k.cu", "-I: "},
		{"a compile error", map[string]string{"k.cu": "", "k.cu.log": "k.cu(3): error: no"}, "k.cu", "\nk.cu(3): error: no"},
		{"a failed debug build", map[string]string{"k.cu": "", "k.cu-ptx": changed}, "k.cu", "the debug build"},
		{"no debug information", map[string]string{"k.cu": "", "k.cu-ptx": changed, "k.cu-debug.ptx": changed}, "k.cu", "there is none"},
		{
			"broken debug information", map[string]string{"k.cu": "", "k.cu-ptx": changed, "k.cu-debug.ptx": ".section .debug_info\n{\n.b8 1,2\n}"},
			"k.cu", "reading the debug information",
		},
		{"no kernel", map[string]string{"k.cu": "", "k.cu-ptx": changed[:44], "k.cu-debug.ptx": ""}, "k.cu", "explicit instantiation"},
		{"no kernel in PTX", map[string]string{"src/k.ptx": changed[:44] + ".visible .func f() { ret; }"}, "src/k.ptx", "no kernel: there is no .entry\n"},
		{"an undefined variable", map[string]string{"src/k.ptx": readsTable}, "src/k.ptx", "src/k.ptx: it uses table, which no source defines"},
		{"broken PTX", map[string]string{"src/k.ptx": changed[:70]}, "src/k.ptx", "PTX line 4"},
		{"an unused -type", map[string]string{"src/k.ptx": changed}, "-type Fp=int src/k.ptx", "-type Fp: no parameter"},
		{"a name that is taken", map[string]string{"src/k.ptx": changed, "a.go": "package pkg\nvar Tock int"}, "src/k.ptx", "a.go already declares Tock"},
		{"a file of the user's", map[string]string{"src/k.ptx": changed, "k_gen.go": "package pkg"}, "src/k.ptx", "was not written by gen"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			inFolder(t, map[string]string{"src/k.ptx": tinyPTX})
			mustRun(t, "src/k.ptx")
			nvcctest.WriteFiles(t, ".", tt.files)
			before := tree(t)
			code, output := run(t, strings.Fields(tt.args)...)
			assert.Equal(t, exitFailed, code)
			assert.Contains(t, output, tt.want)
			assert.Equal(t, before, tree(t))
		})
	}
}
