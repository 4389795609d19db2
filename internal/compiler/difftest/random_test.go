package difftest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/compiler"
	"github.com/purecuda/purecuda/internal/compiler/difftest/randprog"
	"github.com/purecuda/purecuda/internal/compiler/opt"
	"github.com/purecuda/purecuda/internal/testing/dltest"
)

var (
	firstSeed   = flag.Uint64("seed", 0, "the first program's seed")
	count       = flag.Int("programs", quickCount(), "how many programs to run")
	allSettings = flag.Int("each", 10, "one program in this many also runs with each pass off, and with all off; 0 is none")
	maxReduced  = flag.Int("reduce", 1, "how many failures to reduce")
	keepDir     = flag.String("keep", "", "write reduced programs to this folder")
	regressions = flag.String("regressions", "testdata", "the folder of programs that TestRegressions runs")
)

const batchSize = 1000

// quickCount returns how many programs take a few seconds.
func quickCount() int {
	if dltest.Race() {
		return 20
	}
	return 250
}

func generate(first uint64, n int) (programs []randprog.Program) {
	for i := range uint64(n) {
		programs = append(programs, randprog.Generate(first+i))
	}
	return programs
}

// settings returns the sets of passes to turn off: none, each alone, and all.
func settings() [][]string {
	sets := [][]string{nil}
	for _, pass := range opt.Optional() {
		sets = append(sets, []string{pass})
	}
	return append(sets, opt.Optional())
}

func settingName(without []string) string {
	switch len(without) {
	case 0:
		return "all on"
	case 1:
		return without[0] + " off"
	}
	return "all off"
}

// A tally counts what a run has covered.
type tally struct {
	programs map[string]int // by setting
	changed  map[string]int // those whose PTX is not that with all passes on; only they are launched again
	finished int            // cases that end without a panic
	panicked int
	idle     int // programs with no case to run
}

func newTally() *tally { return &tally{programs: map[string]int{}, changed: map[string]int{}} }

func (c *tally) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "cases: %d finish, %d panic; programs without a case: %d\n", c.finished, c.panicked, c.idle)
	for _, without := range settings() {
		name := settingName(without)
		fmt.Fprintf(&b, "%-14s %7d programs, %7d with PTX of their own\n", name, c.programs[name], c.changed[name])
	}
	return b.String()
}

// test runs a program with each setting, of which the first must have all passes on. It stops at a failure.
func (c *tally) test(b *batch, emu *emulator, program int, sets [][]string) []failure {
	if len(b.outcomes[program]) == 0 {
		c.idle++
		return nil
	}
	for _, o := range b.outcomes[program] {
		if len(o.Panics) > 0 {
			c.panicked++
		} else {
			c.finished++
		}
	}
	var usual string
	for _, without := range sets {
		c.programs[settingName(without)]++
		tr, err := b.compile(program, compiler.Options{Disable: without, Verify: without == nil && len(sets) > 1})
		if err == nil && tr.PTX != usual {
			c.changed[settingName(without)]++
			err = emu.run(tr)
		}
		if err != nil {
			return []failure{{without: without, err: err}}
		}
		if without == nil {
			usual = tr.PTX
		}
	}
	return nil
}

func TestRandomPrograms(t *testing.T) {
	covered, reduced := newTally(), map[string]int{}
	for done := 0; done < *count; done += batchSize {
		first := *firstSeed + uint64(done)
		t.Run(fmt.Sprint("from ", first), func(t *testing.T) {
			b, emu := newBatch(t, generate(first, min(batchSize, *count-done))), &emulator{t: t}
			for i := range b.outcomes {
				seed, sets := first+uint64(i), settings()
				if *allSettings == 0 || seed%uint64(*allSettings) != 0 {
					sets = sets[:1]
				}
				for _, f := range covered.test(b, emu, i, sets) {
					f.seed = seed
					t.Errorf("seed %d, %s: %.600v", seed, settingName(f.without), f.err)
					if reduced[kind(f.err)]++; reduced[kind(f.err)] <= *maxReduced {
						report(t, f)
					}
				}
			}
		})
	}
	t.Log(covered)
}

// TestEveryPassHasWork fails for a new pass until the generator writes what that pass looks for.
func TestEveryPassHasWork(t *testing.T) {
	b, emu, idle := newBatch(t, generate(0, 200)), &emulator{t: t}, opt.Optional()
	for i := 0; i < len(b.programs) && len(idle) > 0; i++ {
		covered, sets := newTally(), [][]string{nil}
		for _, pass := range idle {
			sets = append(sets, []string{pass})
		}
		require.Empty(t, covered.test(b, emu, i, sets), "seed %d", i)
		idle = slices.DeleteFunc(idle, func(pass string) bool { return covered.changed[settingName([]string{pass})] > 0 })
	}
	require.Empty(t, idle)
}

func report(t *testing.T, f failure) {
	text := f.reduce(t)
	if *keepDir == "" {
		t.Logf("reduced:\n%s", text)
		return
	}
	require.NoError(t, os.WriteFile(filepath.Join(*keepDir, fmt.Sprintf("seed%d.txt", f.seed)), []byte(text), 0o644))
}
