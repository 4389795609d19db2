package opt_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/gpu/abi"
	"github.com/purecuda/purecuda/internal/compiler"
	"github.com/purecuda/purecuda/internal/compiler/opt"
	"github.com/purecuda/purecuda/internal/compiler/opt/testdata/loops"
	"github.com/purecuda/purecuda/internal/testing/launchspec"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

var (
	trials   = flag.Int("trials", 150, "arguments to try for each kernel of testdata/loops")
	eachPass = flag.Bool("eachpass", false, "also run testdata/loops without each pass in turn")
)

const maxHalf = 1000 // elements of y, and of x

// A trial is the arguments of one launch. y and x are parts of memory, and may overlap.
type trial struct {
	memory  []int32
	y, x    [2]int
	n       int // indices, of a `for` kernel
	a, b, c int
}

func randomTrial(r *rand.Rand, indexed bool) trial {
	half := 48
	if indexed && r.IntN(5) == 0 {
		half = maxHalf // enough for a warp to take a wide turn
	}
	edges := []int{0, 0, 0, 0, 0, 0, math.MaxInt64, math.MinInt64, math.MaxInt32, math.MinInt32, 1 << 32, 1 << 62, -1 << 62, 1 << 30, 1 << 16}
	t := trial{memory: make([]int32, 2*maxHalf), n: r.IntN(half * 2 / 3), c: r.IntN(6) - 1}
	for i := range t.memory {
		t.memory[i] = 1 + r.Int32N(20)
	}
	if t.a = edges[r.IntN(len(edges))]; t.a == 0 {
		t.a = r.IntN(8) - 1
	} else {
		t.a -= r.IntN(20) - 2
	}
	if t.b = t.a + r.IntN(24) - 2; r.IntN(8) == 0 {
		t.b = edges[r.IntN(len(edges))]
	}
	if r.IntN(4) == 0 {
		t.c += edges[r.IntN(len(edges))]
	} else if r.IntN(8) == 0 {
		t.c = t.a
	}
	part := func(from int) [2]int {
		start := from + []int{0, 0, 4, r.IntN(4)}[r.IntN(4)]
		return [2]int{start, start + []int{half - 4, r.IntN(half - 4)}[r.IntN(2)]}
	}
	if t.y, t.x = part(0), part(half); !indexed && r.IntN(3) == 0 {
		t.x = part(0)
	}
	return t
}

// asGo returns the memory after calling f for each index, and the messages of the calls that panic.
func (t trial) asGo(calls int, f func(i int, y, x []int32)) (memory []int32, panics []string) {
	memory, loops.Fuel = slices.Clone(t.memory), 200
	for i := range calls {
		func() {
			defer func() {
				if value := recover(); value != nil {
					panics = append(panics, fmt.Sprint(value))
				}
			}()
			f(i, memory[t.y[0]:t.y[1]:t.y[1]], memory[t.x[0]:t.x[1]:t.x[1]])
		}()
	}
	return memory, panics
}

func (t trial) asPTX(k *abi.Kernel, indexed bool, s *driver.Stream, memory *devmem.Buffer[int32]) error {
	if err := memory.CopyFrom(s, t.memory); err != nil {
		return err
	}
	var l abi.Launch
	if indexed {
		l.Begin(k, s, t.n)
	} else {
		l.Begin(k, s)
	}
	abi.Slice(&l, "y", memory.Range(t.y[0], t.y[1]), driver.Write)
	abi.Slice(&l, "x", memory.Range(t.x[0], t.x[1]), driver.Read)
	for _, v := range []int{t.a, t.b, t.c} {
		abi.Value(&l, int64(v))
	}
	if indexed {
		Must(0, l.RunLoop(nil))
	} else {
		Must(0, l.RunThreads(driver.LaunchConfig{Grid: driver.Dim3{X: 1}, Block: driver.Dim3{X: 1}}, nil))
	}
	return s.Sync()
}

func (t trial) String() string {
	return fmt.Sprintf("y=%d x=%d n=%d a=%d b=%d c=%d", t.y, t.x, t.n, t.a, t.b, t.c)
}

func TestLoopsMatchGo(t *testing.T) {
	pkg := Must(compiler.Load(compiler.LoadConfig{Pattern: "./testdata/loops"}))
	without := []string{"", "small"}
	if *eachPass {
		without = append([]string{""}, opt.Optional()...)
	}
	for _, pass := range without {
		compiled, err := pkg.Compile(compiler.Options{Disable: strings.Fields(pass), Verify: true})
		require.NoError(t, err)
		require.Len(t, compiled, len(loops.Threads)+len(loops.Indexed))
		run := func(f any, indexed bool, call func(tr trial, i int, y, x []int32)) {
			name := path.Ext(runtime.FuncForPC(reflect.ValueOf(f).Pointer()).Name())[1:]
			k := compiled[slices.IndexFunc(compiled, func(k *compiler.Kernel) bool { return k.Func.Name() == name })]
			t.Run(name+"/without="+pass, func(t *testing.T) { compareWithGo(t, k, indexed, call) })
		}
		for _, f := range loops.Threads {
			run(f, false, func(tr trial, _ int, y, x []int32) { f(gpu.Thread{}, y, x, tr.a, tr.b, tr.c) })
		}
		for _, f := range loops.Indexed {
			run(f, true, func(tr trial, i int, y, x []int32) { f(i, y, x, tr.a, tr.b, tr.c) })
		}
	}
}

func compareWithGo(t *testing.T, compiled *compiler.Kernel, indexed bool, call func(tr trial, i int, y, x []int32)) {
	k, s := abi.NewKernel(driver.NewLazyModule(compiled.PTX), launchspec.Of(compiled)), Stream(t, drivertest.NewGPU(t))
	r, finished := rand.New(rand.NewPCG(1, 2)), 0
	memory := Alloc[int32](t, s, 2*maxHalf)
	for range *trials {
		tr, calls := randomTrial(r, indexed), 1
		if indexed {
			calls = tr.n
		}
		want, panics := tr.asGo(calls, func(i int, y, x []int32) { call(tr, i, y, x) })
		if loops.Fuel < 0 {
			continue
		}
		err := tr.asPTX(k, indexed, s, memory)
		got := Must(memory.Download(s))
		if len(panics) == 0 {
			require.NoError(t, err, "%+v", tr)
			require.Equal(t, want, got, "%+v", tr)
			finished++
			continue
		}
		require.ErrorIs(t, err, driver.ErrPanic, "%+v: Go says %q", tr, panics)
		require.True(t, slices.ContainsFunc(panics, func(p string) bool { return strings.HasSuffix(err.Error(), p) }), "%+v: Go says %q, and the kernel %q", tr, panics, err)
		copy(got[tr.y[0]:tr.y[1]], want[tr.y[0]:])
		require.Equal(t, want, got, "%+v: written outside y", tr)
	}
	require.Positive(t, finished, "every trial panics")
}
