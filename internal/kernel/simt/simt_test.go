package simt

import (
	"errors"
	"flag"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/purecuda/purecuda/internal/base/errs"
)

func init() {
	_ = flag.Set("rapid.seed", "1") // the flag exists
}

func TestPartsCoverALoopInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		counts := [3]int(rapid.SliceOfN(rapid.IntRange(1, 1<<20), 3, 3).Draw(t, "counts"))
		loop := NewLoop(counts)
		require.LessOrEqual(t, loop.Parts(), 4*maxParts)
		linear := func(i [3]int) int { return i[0] + counts[0]*(i[1]+counts[1]*i[2]) }
		first, last, size := make([]int, loop.Parts()), make([]int, loop.Parts()), make([]int, loop.Parts())
		require.NoError(t, For(loop, func(p *Part) func() {
			return func() {
				first[p.Number], last[p.Number] = linear(p.Start), linear([3]int{p.End[0] - 1, p.End[1] - 1, p.End[2] - 1})
				size[p.Number] = (p.End[0] - p.Start[0]) * (p.End[1] - p.Start[1]) * (p.End[2] - p.Start[2])
			}
		}))
		next := 0
		for n := range first {
			if first[n] != next || last[n] != next+size[n]-1 {
				t.Fatalf("part %d has %d indices from %d to %d, and should start at %d", n, size[n], first[n], last[n], next)
			}
			next += size[n]
		}
		require.Equal(t, counts[0]*counts[1]*counts[2], next)
	})
}

func TestLoopRunsOnAllCoresAtOnce(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	var arrived atomic.Int32
	require.NoError(t, For(NewLoop([3]int{4, 1, 1}), func(*Part) func() {
		return func() {
			for arrived.Add(1); arrived.Load() < 4; {
				runtime.Gosched()
			}
		}
	}))
	assert.EqualValues(t, 4, arrived.Load())
}

func runBlock(threads int, synchronizes bool, body func(*Thread)) error {
	g := Grid{GridDim: [3]int{1, 1, 1}, BlockDim: [3]int{threads, 1, 1}, Synchronizes: synchronizes}
	return Run(g, func() func(*Thread) { return body })
}

func TestBarriersAndVotesGoOnWithoutEndedThreads(t *testing.T) {
	var came [40]int
	var votes [40]uint32
	err := runBlock(40, true, func(t *Thread) {
		switch t.Index[0] {
		case 1:
			return
		case 33:
			panic(errors.New("on purpose"))
		}
		came[t.Index[0]], votes[t.Index[0]] = t.Sync(), t.Ballot(true)
	})
	var p *Panic
	require.ErrorAs(t, err, &p)
	assert.Equal(t, []any{"on purpose", [3]int{33}, "github.com/purecuda/purecuda/internal/kernel/simt/simt_test.go"}, []any{p.Message, p.Index, p.File})
	assert.Equal(t, []any{38, 38, uint32(0xfffffffd), uint32(0xfd)}, []any{came[0], came[39], votes[0], votes[39]})
}

func TestDeadlockIsAnErrorThatLeavesNoCoroutine(t *testing.T) {
	var unwound int
	err := runBlock(64, true, func(t *Thread) {
		defer func() { unwound++ }()
		if t.Index[0] < 3 {
			t.Ballot(true)
		}
		t.Sync()
	})
	require.ErrorIs(t, err, errs.Fault)
	assert.ErrorContains(t, err, "deadlock in block (0, 0, 0): 3 lanes")
	assert.Equal(t, 64, unwound)
}

func TestLaneWaitsOnItsOwnWarp(t *testing.T) {
	var order []int
	require.NoError(t, runBlock(3, true, func(t *Thread) {
		for len(order) != 2-t.Index[0] {
			t.Yield()
		}
		order = append(order, t.Index[0])
	}))
	assert.Equal(t, []int{2, 1, 0}, order)
}

func TestBarrierThatTheLauncherDoesNotKnowOf(t *testing.T) {
	assert.ErrorContains(t, runBlock(2, false, func(t *Thread) { t.Sync() }), "run go generate")
}

func TestPackageOf(t *testing.T) {
	for function, want := range map[string]string{
		"math/bits.Div64":                 "math/bits",
		"example.com/p.(*T[...]).f.func1": "example.com/p",
		"gopkg.in/field%2ev2.mul[...]":    "gopkg.in/field.v2",
	} {
		assert.Equal(t, want, packageOf(function))
	}
}
