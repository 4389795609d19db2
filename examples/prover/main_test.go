package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/consensys/gnark-crypto/field/babybear"
	"github.com/consensys/gnark-crypto/field/babybear/fft"
	"github.com/consensys/gnark-crypto/field/babybear/poseidon2"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func inParallel(n int, f func(i int)) {
	var wg sync.WaitGroup
	parts := runtime.GOMAXPROCS(0)
	for part := range parts {
		wg.Go(func() {
			for i := n * part / parts; i < n*(part+1)/parts; i++ {
				f(i)
			}
		})
	}
	wg.Wait()
}

// commitWithGnark returns the columns of the extension and the nodes of its tree, by gnark-crypto alone.
func commitWithGnark(trace []babybear.Element) (columns [width][]babybear.Element, tree [][]byte) {
	n := len(trace) / width
	small, large := fft.NewDomain(uint64(n)), fft.NewDomain(uint64(2*n))
	inParallel(width, func(j int) {
		column := make([]babybear.Element, 2*n)
		for i := range n {
			column[i] = trace[i*width+j]
		}
		small.FFTInverse(column[:n], fft.DIF, fft.WithNbTasks(1))
		fft.BitReverse(column[:n])
		large.FFT(column, fft.DIF, fft.OnCoset(), fft.WithNbTasks(1))
		fft.BitReverse(column)
		columns[j] = column
	})
	tree = make([][]byte, 4*n)
	inParallel(2*n, func(i int) {
		hasher := poseidon2.NewMerkleDamgardHasher()
		must(hasher.Write(marshal(rowOf(&columns, i))))
		tree[2*n+i] = hasher.Sum(nil)
	})
	for level := n; level > 0; level /= 2 {
		inParallel(level, func(i int) { tree[level+i] = must(permutation.Compress(tree[2*(level+i)], tree[2*(level+i)+1])) })
	}
	return columns, tree
}

func rowOf(columns *[width][]babybear.Element, i int) []babybear.Element {
	row := make([]babybear.Element, width)
	for j := range row {
		row[j] = columns[j][i]
	}
	return row
}

// randomTrace starts with 0 and -1.
func randomTrace(logHeight int) []babybear.Element {
	trace, random := make([]babybear.Element, width<<logHeight), rand.New(rand.NewPCG(1, uint64(logHeight)))
	for i := 2; i < len(trace); i++ {
		trace[i].SetUint64(uint64(random.Uint32()))
	}
	trace[1].SetInt64(-1)
	return trace
}

func startProver(t testing.TB, dev *driver.Device, logHeight int) *prover {
	p := must(newProver(dev, logHeight))
	t.Cleanup(func() { must(0, p.Close()) })
	return p
}

func TestProofMatchesGnark(t *testing.T) {
	logHeights := map[driver.Kind][]int{driver.KindEmulated: {6}, driver.KindCPU: {4, 9, 11}, driver.KindCUDA: {4, 9, 11, 20}}
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		for _, logHeight := range logHeights[dev.Kind()] {
			t.Run(fmt.Sprint(logHeight), func(t *testing.T) {
				trace := randomTrace(logHeight)
				got := must(startProver(t, dev, logHeight).prove(t.Context(), trace))
				columns, tree := commitWithGnark(trace)
				if root := marshal(got.root[:]); !bytes.Equal(root, tree[1]) {
					t.Fatalf("the root is %x, want %x", root, tree[1])
				}
				for k, i := range challenge(got.root, 2<<logHeight) {
					if !slices.Equal(got.rows[k*width:][:width], rowOf(&columns, int(i))) {
						t.Fatalf("row %d differs", i)
					}
				}
				if err := verify(got, logHeight); err != nil {
					t.Error(err)
				}
			})
		}
	})
}

func TestChangedProofIsRejected(t *testing.T) {
	p := startProver(t, driver.CPU(), 5)
	for name, change := range map[string]func(*proof){
		"root": func(p *proof) { p.root[0].SetOne() },
		"row":  func(p *proof) { p.rows[len(p.rows)-1].SetOne() },
		"path": func(p *proof) { p.paths[len(p.paths)-1][7].SetOne() },
	} {
		got := must(p.prove(t.Context(), randomTrace(5)))
		if change(&got); verify(got, 5) == nil {
			t.Errorf("a changed %s was accepted", name)
		}
	}
}

func TestMistakesAreErrors(t *testing.T) {
	dev := drivertest.NewGPU(t)
	for _, logHeight := range []int{-1, 3, 27} {
		if _, err := newProver(dev, logHeight); err == nil {
			t.Errorf("a height of 2^%d was accepted", logHeight)
		}
	}
	p := startProver(t, dev, 5)
	if _, err := p.prove(t.Context(), randomTrace(5)[1:]); !errors.Is(err, devmem.ErrRange) {
		t.Errorf("a short trace gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.prove(ctx, randomTrace(5)); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gave %v", err)
	}
}

func TestRunPrintsGnarksRoot(t *testing.T) {
	var out strings.Builder
	must(0, run(t.Context(), &out, driver.CPU(), 6))
	if _, tree := commitWithGnark(execute(1 << 6)); !strings.HasSuffix(out.String(), fmt.Sprintf("root %x\n", tree[1])) {
		t.Errorf("it printed %q, and the root is %x", &out, tree[1])
	}
}

// BenchmarkProve times a whole proof of 2^20 rows, from a plain slice to the opened rows, and reports the median.
func BenchmarkProve(b *testing.B) {
	const logHeight = 20
	p, trace := startProver(b, drivertest.RealGPU(b), logHeight), execute(1<<logHeight)
	must(0, verify(must(p.prove(b.Context(), trace)), logHeight))
	var times []time.Duration
	for b.Loop() {
		start := time.Now()
		must(p.prove(b.Context(), trace))
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
}
