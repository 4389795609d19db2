package difftest

import (
	"compress/gzip"
	"encoding/gob"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/compiler"
	"github.com/purecuda/purecuda/internal/compiler/difftest/randprog"
	"github.com/purecuda/purecuda/internal/compiler/opt"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

var (
	saveFile   = flag.String("save", "", "TestOnGPU runs nothing, and writes the PTX and Go's results to this file")
	loadFile   = flag.String("load", "", "TestOnGPU runs what -save wrote, which needs no Go")
	assemblies = flag.Int("ptxas", 10, "how many programs ptxas must accept")
)

// compileAll returns the trials of the regressions and of n random programs, of which one in ten is compiled without the passes.
func compileAll(t *testing.T, n int) (trials []*trial) {
	names, programs := readRegressions(t)
	for i := range uint64(n) {
		names, programs = append(names, fmt.Sprint("seed ", *firstSeed+i)), append(programs, randprog.Generate(*firstSeed+i))
	}
	for some := range slices.Chunk(programs, batchSize) {
		b := newBatch(t, some)
		for i := range some {
			opts := compiler.Options{Arch: 60}
			if strings.HasPrefix(names[i], "seed ") && strings.HasSuffix(names[i], "9") {
				opts.Disable = opt.Optional()
			}
			if tr, err := b.compile(i, opts); assert.NoError(t, err, names[i]) && len(tr.Outcomes) > 0 {
				tr.Name, trials = names[i], append(trials, tr)
			}
		}
		names = names[len(some):]
	}
	return trials
}

func save(t *testing.T, trials []*trial) {
	file := Must(os.Create(*saveFile))
	w := gzip.NewWriter(file)
	require.NoError(t, gob.NewEncoder(w).Encode(trials))
	require.NoError(t, w.Close())
	require.NoError(t, file.Close())
}

func load(t *testing.T) (trials []*trial) {
	file := Keep(t, Must(os.Open(*loadFile)))
	require.NoError(t, gob.NewDecoder(Must(gzip.NewReader(file))).Decode(&trials))
	return trials
}

func TestOnGPU(t *testing.T) {
	if *saveFile != "" {
		save(t, compileAll(t, *count))
		return
	}
	dev := drivertest.RealGPU(t)
	if *loadFile != "" {
		runAll(t, dev, load(t))
	} else {
		runAll(t, dev, compileAll(t, *count))
	}
}

// runAll loads many modules at a time, since the driver's compiler takes most of the time.
func runAll(t *testing.T, dev *driver.Device, trials []*trial) {
	s, programs, cases := Stream(t, dev), 0, 0
	for some := range slices.Chunk(trials, 100) {
		var modules []*driver.LazyModule
		for _, tr := range some {
			modules = append(modules, driver.NewLazyModule(tr.PTX))
		}
		assert.NoError(t, dev.Preload(t.Context(), modules...))
		for i, tr := range some {
			err := tr.run(s, modules[i])
			require.NotErrorIs(t, err, driver.ErrFault, tr.Name)
			if err != nil {
				t.Errorf("%s: %v", tr.Name, err)
			}
			programs, cases = programs+1, cases+len(tr.Outcomes)
		}
		t.Logf("%d programs have run, with %d cases", programs, cases)
	}
}

// findPTXAS looks on the path, and then where tools/toolkit.sh installs.
func findPTXAS(t *testing.T) string {
	if path, err := exec.LookPath("ptxas"); err == nil {
		return path
	}
	cache, _ := os.UserCacheDir()
	paths := Must(filepath.Glob(filepath.Join(cache, "purecuda", "cuda-12.1", "bin", "ptxas")))
	if len(paths) == 0 {
		t.Skip("ptxas is not installed")
	}
	return paths[0]
}

func TestPTXASAccepts(t *testing.T) {
	ptxas, dir := findPTXAS(t), t.TempDir()
	oldest := "sm_60"
	if help := Must(exec.CommandContext(t.Context(), ptxas, "--help").CombinedOutput()); !strings.Contains(string(help), oldest) {
		oldest = "sm_75" // the oldest that CUDA 13 knows
	}
	for _, tr := range compileAll(t, *assemblies) {
		file := filepath.Join(dir, "kernel.ptx")
		require.NoError(t, os.WriteFile(file, []byte(tr.PTX), 0o644))
		for _, arch := range []string{oldest, "sm_90"} {
			text, err := exec.CommandContext(t.Context(), ptxas, "-arch", arch, "-o", file+".cubin", file).CombinedOutput()
			assert.NoError(t, err, "%s, %s: %s", tr.Name, arch, text)
		}
	}
}
