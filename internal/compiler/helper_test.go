package compiler_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/gpu/abi"
	"github.com/purecuda/purecuda/internal/compiler"
	"github.com/purecuda/purecuda/internal/testing/launchspec"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

var savedDir = flag.String("saved", "", "keep compiled kernels in this folder and reuse them, so that the tests named OnDevice run where there is no Go")

// testPackages has the packages in testdata by name. They are loaded together, since a load is slow.
var testPackages = sync.OnceValue(func() map[string]*compiler.Package {
	byName := map[string]*compiler.Package{}
	for _, p := range Must(compiler.LoadAll(compiler.LoadConfig{}, "./testdata/language", "./testdata/kernels", "./testdata/refused", "./testdata/misused")) {
		byName[p.Types.Name()] = p
	}
	return byName
})

// A runnable is what a launcher knows of a kernel.
type runnable struct {
	PTX  string
	Spec abi.Spec
}

func newRunnable(k *compiler.Kernel) runnable { return runnable{k.PTX, launchspec.Of(k)} }

func (r runnable) load() *abi.Kernel { return abi.NewKernel(driver.NewLazyModule(r.PTX), r.Spec) }

// compileAll compiles a package in testdata. variant names opts, for the folder of -saved.
func compileAll(t *testing.T, name, variant string, opts compiler.Options) map[string]runnable {
	byName := map[string]runnable{}
	file := filepath.Join(*savedDir, name+"-"+variant+".json")
	if saved, err := os.ReadFile(file); *savedDir != "" && err == nil {
		require.NoError(t, json.Unmarshal(saved, &byName))
		return byName
	}
	kernels, err := testPackages()[name].Compile(opts)
	require.NoError(t, err)
	for _, k := range kernels {
		byName[k.Name] = newRunnable(k)
	}
	if *savedDir != "" {
		require.NoError(t, os.WriteFile(file, Must(json.Marshal(byName)), 0o644))
	}
	return byName
}

// onEachGPU runs test on the emulator, and on a real GPU if there is one.
func onEachGPU(t *testing.T, test func(t *testing.T, dev *driver.Device)) {
	t.Run("emu", func(t *testing.T) { test(t, drivertest.NewGPU(t)) })
	t.Run("cuda", func(t *testing.T) { test(t, drivertest.RealGPU(t)) })
}

func download[T any](t *testing.T, s *driver.Stream, from interface {
	Len() int
	CopyTo(*driver.Stream, []T) error
},
) []T {
	t.Helper()
	host := make([]T, from.Len())
	require.NoError(t, from.CopyTo(s, host))
	return host
}

var oneThread = driver.LaunchConfig{Grid: driver.Dim3{X: 1}, Block: driver.Dim3{X: 1}}
