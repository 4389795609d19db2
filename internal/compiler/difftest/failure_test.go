package difftest

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/format"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/compiler"
	"github.com/purecuda/purecuda/internal/compiler/difftest/oracle"
	"github.com/purecuda/purecuda/internal/compiler/difftest/randprog"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

// A failure is a program that does not compile, or that does not do what Go does.
type failure struct {
	seed    uint64
	without []string // the passes that were off
	err     error
}

var (
	details = regexp.MustCompile(`\S+\.go:\d+(:\d+)?|\S*\d\S*`)
	symptom = regexp.MustCompile(`^(wrong bytes|no panic|another panic|a panic that)`)
)

// kind returns what two failures with one cause are likely to have in common.
func kind(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	if s := symptom.FindString(line); s != "" {
		return s
	}
	return details.ReplaceAllString(line, "")
}

// try compiles and runs each program.
func try(t *testing.T, programs []randprog.Program, without []string) []error {
	b, emu, errs := newBatch(t, programs), &emulator{t: t}, make([]error, len(programs))
	for i := range programs {
		var tr *trial
		if tr, errs[i] = b.compile(i, compiler.Options{Disable: without, Verify: true}); errs[i] == nil {
			errs[i] = emu.run(tr)
		}
	}
	return errs
}

// reduce returns a small program that fails as f does, in the form that testdata has.
func (f failure) reduce(t *testing.T) string {
	p := randprog.Generate(f.seed)
	first := try(t, []randprog.Program{p}, f.without)[0]
	if first == nil {
		return "It fails only among others:\n" + p.Source
	}
	if m := (mismatch{}); errors.As(first, &m) {
		p.Cases = []oracle.Case{m.input}
	}
	p = randprog.Reduce(p, func(programs []randprog.Program) (fails []bool) {
		for _, err := range try(t, programs, f.without) {
			fails = append(fails, err != nil && kind(err) == kind(first))
		}
		return fails
	})
	p.Source = string(Must(format.Source([]byte(p.Source))))
	text := p.Source + "\n"
	for _, c := range p.Cases {
		text += casePrefix + string(Must(json.Marshal(c))) + "\n"
	}
	return fmt.Sprintf("%s\n/* Seed %d, without %q:\n%v\n*/\n", text, f.seed, f.without, try(t, []randprog.Program{p}, f.without)[0])
}

// casePrefix starts a line that has an input, as JSON.
const casePrefix = "// case: "

func readProgram(t *testing.T, file string) randprog.Program {
	p := randprog.Program{Source: string(Must(os.ReadFile(file)))}
	for line := range strings.Lines(p.Source) {
		if text, ok := strings.CutPrefix(line, casePrefix); ok {
			var c oracle.Case
			require.NoError(t, json.Unmarshal([]byte(text), &c), file)
			p.Cases = append(p.Cases, c)
		}
	}
	require.NotEmpty(t, p.Cases, file)
	return p
}

func readRegressions(t *testing.T) (files []string, programs []randprog.Program) {
	files = Must(filepath.Glob(filepath.Join(*regressions, "*.txt")))
	for _, file := range files {
		programs = append(programs, readProgram(t, file))
	}
	return files, programs
}

// TestRegressions runs the programs that once failed, with every setting.
func TestRegressions(t *testing.T) {
	files, programs := readRegressions(t)
	require.NotEmpty(t, files)
	b, emu := newBatch(t, programs), &emulator{t: t}
	for i, file := range files {
		require.NotEmpty(t, b.outcomes[i], file)
		for _, f := range newTally().test(b, emu, i, settings()) {
			t.Errorf("%s, without %q: %v", file, f.without, f.err)
		}
	}
}
