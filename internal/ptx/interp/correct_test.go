package interp

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const testBlocks, testThreads = 5, 96

// sumOf adds the integers from low up to but not including high.
func sumOf(low, high int) (sum int) {
	for i := low; i < high; i++ {
		sum += i
	}
	return sum
}

func when(condition bool, value int) int { return value * int(boolBit(condition)) }

func fibonacci(n int) int {
	if n < 2 {
		return n
	}
	return fibonacci(n-1) + fibonacci(n-2)
}

// correctKernels holds what each kernel of correct.cu gives in thread i of the
// grid, which is thread x of a block that starts at first.
var correctKernels = map[string]func(i, first, x int) int{
	"early_exit":           func(_, first, x int) int { return when(x < 40, first+39-x) },
	"raised_flag":          func(_, _, _ int) int { return 1 + 2*testThreads/4 },
	"half_warps":           func(i, _, _ int) int { return sumOf(i/16*16, i/16*16+16) },
	"meet_across_branches": func(i, _, _ int) int { return when(i%2 == 1, 2*(i-1)) + when(i%2 == 0, 100*(i+1)) },
	"reconverge":           func(i, _, _ int) int { return 32 + sumOf(0, i%5) - when(i%5 > 2, 2) },
	"shared_lock":          func(_, first, _ int) int { return sumOf(first, first+testThreads) },
	"wait_for_later_block": func(i, _, _ int) int { return testBlocks - i/testThreads },
	"look_back":            func(i, _, _ int) int { return sumOf(0, i+1) },
	"named_barriers":       func(i, _, x int) int { return when(x >= 64, i-64) },
	"pipelined":            func(_, first, x int) int { return first + 2*(95-x) },
	"async_barrier":        func(i, _, _ int) int { return i + 1 },
	"math":                 func(i, _, _ int) int { return 2*(i+1) + 1 },
	"discarded_shuffle": func(i, _, x int) int {
		var v [20]int
		for lane := range v {
			v[lane] = i/32*32 + lane
		}
		for step := 16; step > 0; step /= 2 {
			for lane := 0; lane+step < len(v); lane++ {
				v[lane] += v[lane+step]
			}
		}
		return when(x%32 < len(v), v[x%32%len(v)])
	},
	"grid_sync": func(i, _, _ int) int {
		const n = testBlocks * testThreads
		return 2 * (n - 1 - (i+100)%n)
	},
	"calls": func(i, _, _ int) int {
		return []int{fibonacci(i % 9), -(i % 9)}[i/2%2] + 100*[]int{i * i, 3 * i}[i%2]
	},
	"variables": func(i, _, _ int) int {
		return []int{i, []int{2, -3, 5, -7}[i%4], -7, (5 - i%5) % 5, i%32*3 + 1, i &^ when(i > 256, 1)}[i%6]
	},
}

func TestCorrectKernels(t *testing.T) { checkCorrectKernels(t, readFile(t, "correct.ptx")) }

func checkCorrectKernels(t *testing.T, ptx string) {
	const n = testBlocks * testThreads
	var d device
	p := d.load(t, ptx)
	for name, expected := range correctKernels {
		t.Run(name, func(t *testing.T) {
			want := make([]int, n)
			for i := range want {
				want[i] = expected(i, i-i%testThreads, i%testThreads)
			}
			for _, checks := range []string{"none", "usual", "strict"} {
				out := d.words(n, nil)
				k, l := d.prepare(t, p, name, testBlocks, testThreads, out.Base, d.words(n, identity).Base, d.words(n, nil).Base)
				l.Checked, l.Strict, l.Cooperative = checks != "none", checks == "strict", name == "grid_sync"
				_, err := k.Run(l)
				require.NoError(t, err)
				require.Equal(t, want, intsOf(out))
			}
		})
	}
	t.Run("print", func(t *testing.T) {
		var printed strings.Builder
		k, l := d.prepare(t, p, "print", 2, testThreads, 0, d.words(n, identity).Base, 0)
		l.Stdout = &printed
		_, err := k.Run(l)
		require.NoError(t, err)
		assert.Equal(t, "block 0: at  0.25 0x10000000000 a\nblock 1: at 24.25 0x10000000000 b\n", printed.String())
	})
}

func TestGridSyncNeedsACooperativeLaunch(t *testing.T) {
	var d device
	buffer := d.words(64, nil).Base
	k, l := d.prepare(t, d.load(t, readFile(t, "correct.ptx")), "grid_sync", 2, 32, buffer, buffer, buffer)
	_, err := k.Run(l)
	assert.Equal(t, Trap, faultOf(t, err).Kind)
}
