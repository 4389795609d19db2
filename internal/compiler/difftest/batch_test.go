package difftest

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/gpu/abi"
	"github.com/purecuda/purecuda/internal/compiler"
	"github.com/purecuda/purecuda/internal/compiler/difftest/oracle"
	"github.com/purecuda/purecuda/internal/compiler/difftest/randprog"
	"github.com/purecuda/purecuda/internal/testing/launchspec"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

// A batch is programs that share a package, since building and loading one is slow.
type batch struct {
	programs []randprog.Program
	pkg      *compiler.Package
	outcomes [][]oracle.Outcome // of each program, as Go
}

const oracleMain = `package main

import "programs/oracle"

func tick() { oracle.Tick() }

func main() {
	if err := oracle.Serve([]any{%s}); err != nil {
		panic(err)
	}
}
`

func suffix(program int) string { return "_" + strconv.Itoa(program) }

func fileName(program int) string { return "p" + strconv.Itoa(program) + ".go" }

// newBatch runs the programs as Go, and loads them for the compiler.
func newBatch(t *testing.T, programs []randprog.Program) *batch {
	dir := t.TempDir()
	defer os.RemoveAll(dir) //nolint:errcheck // a long run must not keep them all; TempDir tries again
	write := func(name, text string) {
		name = filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
	}
	write("go.mod", "module programs\n\ngo 1.25\n")
	write("device/prelude.go", randprog.Prelude)
	write("host/prelude.go", randprog.Prelude)
	for _, name := range Must(fs.Glob(oracle.Source, "*")) {
		write("oracle/"+name, string(Must(oracle.Source.ReadFile(name))))
	}
	var kernels []string
	var cases [][]oracle.Case
	for i, p := range programs {
		source := strings.ReplaceAll(p.Source, randprog.Suffix, suffix(i))
		write("device/"+fileName(i), source)
		write("host/"+fileName(i), strings.ReplaceAll(source, randprog.Tick, "tick();"))
		kernels, cases = append(kernels, strings.Replace(randprog.KernelName, randprog.Suffix, suffix(i), 1)), append(cases, p.Cases)
	}
	write("host/main.go", fmt.Sprintf(oracleMain, strings.Join(kernels, ", ")))

	t.Setenv("GOWORK", "off")
	pkg, err := compiler.Load(compiler.LoadConfig{Dir: filepath.Join(dir, "device")})
	require.NoError(t, err)
	b := &batch{programs: programs, pkg: pkg, outcomes: runOracle(t, filepath.Join(dir, "host"), cases)}
	for i, p := range programs {
		if strings.Contains(p.Source, " unchecked") {
			b.outcomes[i] = slices.DeleteFunc(b.outcomes[i], func(o oracle.Outcome) bool { return len(o.Panics) > 0 })
		}
	}
	return b
}

// runOracle builds without optimisation, which is faster and leaves Go's compiler little to get wrong, and without fusing.
func runOracle(t *testing.T, dir string, cases [][]oracle.Case) (outcomes [][]oracle.Outcome) {
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-gcflags=-N -l -dwarf=false -d=fmahash=qn", "-ldflags=-s -w", "-o", "oracle.exe")
	build.Dir, build.Env = dir, append(os.Environ(), "GOGC=400")
	text, err := build.CombinedOutput()
	require.NoError(t, err, "%s", text)

	var in, out, problems bytes.Buffer
	require.NoError(t, gob.NewEncoder(&in).Encode(cases))
	run := exec.CommandContext(t.Context(), filepath.Join(dir, "oracle.exe"))
	run.Stdin, run.Stdout, run.Stderr = &in, &out, &problems
	require.NoError(t, run.Run(), "%s", &problems)
	require.NoError(t, gob.NewDecoder(&out).Decode(&outcomes))
	return outcomes
}

// A trial is a compiled program, and what it must do.
type trial struct {
	Name     string
	PTX      string
	Spec     abi.Spec
	Params   []param
	Outcomes []oracle.Outcome
}

type param struct {
	Kind    compiler.ParamKind
	Size    int
	Written bool
}

// compile compiles one program.
func (b *batch) compile(program int, opts compiler.Options) (*trial, error) {
	if opts.Arch == 0 && strings.Contains(b.programs[program].Source, randprog.ForSM80) {
		opts.Arch = 80
	}
	number := strconv.Itoa(program)
	opts.Only = func(name string) bool { return strings.TrimLeft(name, "K_") == number }
	kernels, err := b.pkg.Compile(opts)
	if err != nil {
		return nil, err
	}
	if len(kernels) != 1 {
		return nil, errors.New("the program has no kernel")
	}
	k := kernels[0]
	tr := &trial{PTX: k.PTX, Outcomes: b.outcomes[program], Spec: launchspec.Of(k)}
	for _, p := range k.Params {
		tr.Params = append(tr.Params, param{p.Kind, p.Size, p.Written})
	}
	return tr, nil
}
