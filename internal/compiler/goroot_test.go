package compiler_test

import (
	"bytes"
	"flag"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/gpu/abi"
	"github.com/purecuda/purecuda/internal/compiler"
	"github.com/purecuda/purecuda/internal/testing/dltest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

var survey = flag.Bool("survey", false, "try every program in GOROOT/test, and rewrite the list of those that fit a kernel")

// fittingList names the programs in GOROOT/test that need neither the heap nor the runtime, nor write a package variable.
// Its first line is the version of Go that they are from.
const fittingList = "testdata/goroot.txt"

var (
	runsAlone = regexp.MustCompile(`\A// run\s*\n`)
	// What a program calls to complain. It must not get there unless it is meant to print.
	complains = regexp.MustCompile(`kernel: (fmt\.Print|log\.)`)
)

// The programs in Go's own test folder check themselves: each must end without a panic, and print what its .out file has.
// Here main runs as a lenient kernel, so that a program may use the runtime to report a failure.
func TestGoDistribution(t *testing.T) {
	release, root, _ := strings.Cut(string(Must(exec.Command("go", "env", "GOVERSION", "GOROOT").Output())), "\n")
	version, dir := regexp.MustCompile(`1\.\d+`).FindString(release), filepath.Join(strings.TrimSpace(root), "test")
	if _, err := os.Stat(dir); err != nil {
		t.Skip("this installation of Go has no test folder")
	}
	list := strings.Fields(string(Must(os.ReadFile(fittingList))))
	names, allFit := list[1:], list[0] == version && !*survey
	if *survey {
		names = runnablePrograms(t, dir)
	} else if dltest.Race() { // which is ten times as slow
		names = names[:20]
	}
	var passed []string
	programs := loadPrograms(t, dir, version, names)
	for i, p := range programs {
		if p == nil {
			continue
		}
		want, _ := os.ReadFile(filepath.Join(dir, strings.TrimSuffix(names[i], ".go")+".out")) // most have none
		t.Run(names[i], func(t *testing.T) {
			output, err := runProgram(t, p)
			if !allFit && err != nil && doesNotFit(err, len(want) > 0) && strings.HasPrefix(string(want), output) {
				t.Logf("does not fit: %v", err)
				return
			}
			require.NoError(t, err)
			require.Equal(t, string(want), output)
			passed = append(passed, names[i])
		})
	}
	t.Logf("%d of %d programs ran", len(passed), len(names))
	assert.NotEmpty(t, passed)
	if *survey {
		require.NoError(t, os.WriteFile(fittingList, []byte(version+"\n"+strings.Join(passed, "\n")+"\n"), 0o644))
	}
}

func doesNotFit(err error, prints bool) bool {
	text := err.Error()
	return strings.Contains(text, "reaches too much code") || strings.Contains(text, "not supported in a kernel") && (prints || !complains.MatchString(text))
}

// runnablePrograms lists the programs of one file that Go's own tests run with no arguments.
func runnablePrograms(t *testing.T, dir string) (names []string) {
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(name, ".go") && !strings.Contains(name, ".dir/") && runsAlone.Match(Must(os.ReadFile(filepath.Join(dir, name)))) {
			names = append(names, name)
		}
		return err
	}))
	return names
}

// loadPrograms loads each program as a package of a new module. It gives nil for one that this version of Go lacks,
// that is not for every platform, or that does part of its work before main.
func loadPrograms(t *testing.T, dir, version string, names []string) []*compiler.Package {
	module := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(module, "go.mod"), []byte("module programs\n\ngo "+version+"\n"), 0o644))
	folder := strings.NewReplacer("/", "_", ".", "_")
	anywhere := build.Context{GOOS: "linux", GOARCH: "mips64le", Compiler: "gc", ReleaseTags: build.Default.ReleaseTags}
	for _, name := range names {
		source, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil || worksBeforeMain(source) || bytes.Contains(source, []byte(`import "C"`)) || !Must(anywhere.MatchFile(filepath.Split(filepath.Join(dir, name)))) {
			continue
		}
		require.NoError(t, os.Mkdir(filepath.Join(module, folder.Replace(name)), 0o755))
		source = append(source, "\n//purecuda:kernel lenient\nfunc mainAsKernel() { main() }\n"...)
		require.NoError(t, os.WriteFile(filepath.Join(module, folder.Replace(name), "main.go"), source, 0o644))
	}
	loaded := Must(compiler.LoadAll(compiler.LoadConfig{Dir: module}, "./..."))
	programs := make([]*compiler.Package, len(names))
	for i, name := range names {
		if at := slices.IndexFunc(loaded, func(p *compiler.Package) bool { return filepath.Base(p.Dir) == folder.Replace(name) }); at >= 0 {
			programs[i] = loaded[at]
		}
	}
	return programs
}

// worksBeforeMain reports whether a program has an init function, or an initialiser that calls one of its functions.
func worksBeforeMain(source []byte) (works bool) {
	file := Must(parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution))
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok {
			works = works || fn.Name.Name == "init" && fn.Recv == nil
			continue
		}
		ast.Inspect(decl, func(node ast.Node) bool {
			if call, ok := node.(*ast.CallExpr); ok {
				name, named := call.Fun.(*ast.Ident)
				_, literal := call.Fun.(*ast.FuncLit)
				works = works || literal || named && bytes.Contains(source, []byte("func "+name.Name+"("))
			}
			_, literal := node.(*ast.FuncLit)
			return !literal
		})
	}
	return works
}

func runProgram(t *testing.T, p *compiler.Package) (output string, err error) {
	kernels, err := p.Compile(compiler.Options{Verify: *survey})
	if err != nil {
		return "", err
	}
	require.Len(t, kernels, 1)
	var printed strings.Builder
	s := Stream(t, drivertest.NewGPU(t, drivertest.Output(&printed)))
	var l abi.Launch
	l.Begin(newRunnable(kernels[0]).load(), s)
	if err := l.RunThreads(oneThread, nil); err != nil {
		return "", err
	}
	err = s.Sync()
	return printed.String(), err
}
