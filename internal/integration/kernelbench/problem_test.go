package kernelbench

import (
	_ "embed"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/gpu/abi"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

//go:embed kernels.ptx
var cudaPTX string

// A problem is the arguments and the geometry of one kernel, for both languages.
type problem struct {
	tb     testing.TB
	s      *driver.Stream
	timed  bool
	random *rand.Rand

	counts   []int // of a `for` kernel
	cfg      driver.LaunchConfig
	goArgs   []func(*abi.Launch)
	cudaArgs []any
	reduced  *devmem.Buffer[float32]

	slices, shortened int // how many there are, and which one, from 1, Go gets too little of

	reset func()        // gives the output its first contents
	keep  func() func() // remembers the output, and returns a function that compares it with that
}

func newProblem(tb testing.TB, dev *driver.Device, timed bool) *problem {
	return &problem{tb: tb, s: Stream(tb, dev), timed: timed, random: rand.New(rand.NewPCG(1, 2))}
}

// size chooses between a size that fills a GPU and one that the emulator runs at once.
func (p *problem) size(timed, tested int) int {
	if p.timed {
		return timed
	}
	return tested
}

// loop gives the counts of a `for` kernel. C++ gets a thread for each index.
func (p *problem) loop(counts ...int) {
	p.counts = counts
	block, grid := [3]int{256, 1, 1}, [3]int{1, 1, 1}
	if len(counts) > 1 {
		block = [3]int{32, 8, 1}
	}
	for axis, n := range counts {
		grid[axis], p.cudaArgs = (n+block[axis]-1)/block[axis], append(p.cudaArgs, int32(n))
	}
	p.cfg = driver.LaunchConfig{Grid: driver.Dim3{X: grid[0], Y: grid[1], Z: grid[2]}, Block: driver.Dim3{X: block[0], Y: block[1]}}
}

func (p *problem) threads(gridX, gridY, blockX, blockY int) {
	p.cfg = driver.LaunchConfig{Grid: driver.Dim3{X: gridX, Y: gridY}, Block: driver.Dim3{X: blockX, Y: blockY}}
}

// residentBlocks is how many blocks of 256 the device holds at once.
func (p *problem) residentBlocks() int {
	props := p.s.Device().Properties()
	return p.size(props.Multiprocessors*props.MaxThreadsPerSM/256, 2)
}

// ints adds arguments that are int in both languages: 64 bits in Go, and 32 in C++.
func (p *problem) ints(values ...int) {
	for _, v := range values {
		p.goArgs, p.cudaArgs = append(p.goArgs, func(l *abi.Launch) { abi.Value(l, int64(v)) }), append(p.cudaArgs, int32(v))
	}
}

func value[T any](p *problem, v T) {
	p.goArgs, p.cudaArgs = append(p.goArgs, func(l *abi.Launch) { abi.Value(l, v) }), append(p.cudaArgs, v)
}

func slice[T any](p *problem, x *devmem.Buffer[T], access driver.Access) {
	p.slices++
	number := p.slices
	p.goArgs, p.cudaArgs = append(p.goArgs, func(l *abi.Launch) {
		if number == p.shortened {
			abi.Slice(l, "x", x.Range(0, x.Len()/2-x.Len()/9), access)
		} else {
			abi.Slice(l, "x", x, access)
		}
	}), append(p.cudaArgs, x)
}

// filled returns n elements from next. Past a million they repeat, which saves time.
func filled[T any](p *problem, n int, next func() T) *devmem.Buffer[T] {
	host, x := make([]T, min(n, 1_000_003)), Alloc[T](p.tb, p.s, n)
	for i := range host {
		host[i] = next()
	}
	require.NoError(p.tb, x.Range(0, len(host)).CopyFrom(p.s, host))
	for done := len(host); done < n; done *= 2 {
		part := min(done, n-done)
		require.NoError(p.tb, devmem.Copy(p.s, x.Range(done, done+part), x.Range(0, part)))
	}
	return x
}

func input[T any](p *problem, n int, next func() T) { slice(p, filled(p, n, next), driver.Read) }

// output adds the argument that is written. Results must be equal, but see differ.
func output[T comparable](p *problem, n int, next func() T) {
	slice(p, watched(p, n, next), driver.Write)
}

func watched[T comparable](p *problem, n int, next func() T) *devmem.Buffer[T] {
	initial, x := filled(p, n, next), Alloc[T](p.tb, p.s, n)
	p.reset = func() { require.NoError(p.tb, devmem.Copy(p.s, x, initial)) }
	p.keep = func() func() {
		want, got := make([]T, n), make([]T, n)
		require.NoError(p.tb, x.CopyTo(p.s, want))
		require.NoError(p.tb, initial.CopyTo(p.s, got))
		require.False(p.tb, slices.Equal(want, got), "nothing was written")
		return func() {
			require.NoError(p.tb, x.CopyTo(p.s, got))
			for i := range got {
				if got[i] != want[i] && differ(got[i], want[i]) {
					require.Equal(p.tb, want[i], got[i], "element %d", i)
				}
			}
		}
	}
	return x
}

// differ lets floats differ by rounding: the compilers fuse different products, and sum in different orders.
func differ(a, b any) bool {
	switch a := a.(type) {
	case float32:
		return !(math.Abs(float64(a-b.(float32))) <= 1e-4*math.Abs(float64(a))+1e-6)
	case [4]float32:
		b := b.([4]float32)
		return !(math.Hypot(math.Hypot(float64(a[0]-b[0]), float64(a[1]-b[1])), float64(a[2]-b[2])) <= 1e-3*math.Hypot(math.Hypot(float64(a[0]), float64(a[1])), float64(a[2])))
	}
	return true
}

func (p *problem) cudaLauncher(module *driver.Module, name string) func() error {
	k := Must(module.Kernel(name))
	return func() error { return k.Launch(p.s, p.cfg, p.cudaArgs...) }
}

// goLauncher launches as the code that goptx writes does.
func (p *problem) goLauncher(c compiled) func() error {
	k := abi.NewKernel(driver.NewLazyModule(c.PTX), c.Spec)
	return func() error {
		var l abi.Launch
		if p.reduced != nil {
			abi.BeginReduce(&l, k, p.s, p.reduced, p.counts...)
		} else {
			l.Begin(k, p.s, p.counts...)
		}
		for _, add := range p.goArgs {
			add(&l)
		}
		switch {
		case p.reduced != nil:
			return abi.RunReduce[float32](&l, nil, nil)
		case p.counts != nil:
			return l.RunLoop(nil)
		}
		return l.RunThreads(p.cfg, nil)
	}
}

// check runs each launcher once, and requires the results of the first from the others.
func (p *problem) check(launchers []func() error) {
	var compare func()
	for _, launch := range launchers {
		p.reset()
		require.NoError(p.tb, launch())
		if compare == nil {
			compare = p.keep()
		} else {
			compare()
		}
	}
}
