package interp

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const strictBlocks, strictThreads = 4, 64

// first gives word 0 the value, and the others 0.
func first(value int) func(int) int { return func(i int) int { return when(i == 0, value) } }

// blocksBefore gives word b the sum of the first threads of the blocks before b.
func blocksBefore(b int) int { return when(b < strictBlocks, strictThreads*sumOf(0, b)) }

// firstThreads gives word b the first thread of block b.
func firstThreads(b int) int { return when(b < strictBlocks, strictThreads*b) }

// strictBugs holds the fault of each kernel of strict.cu, and word i of what its corrected twin writes.
var strictBugs = []struct {
	kernel string
	kind   FaultKind
	detail string
	fixed  func(i int) int
}{
	{"between_lanes", GlobalRace, "orders it with the write by block (0,0,0), thread (1,0,0)", func(i int) int { return i ^ 1 }},
	{"between_warps", GlobalRace, "orders it with the read by block (0,0,0), thread (0,0,0)", func(i int) int { return i ^ 32 }},
	{"between_blocks", GlobalRace, "no barrier, or fence and atomic, orders it", func(i int) int { return i ^ 32 }},
	{"lost_update", GlobalRace, "4 bytes at offset 0 of buffer", first(strictThreads * sumOf(0, strictBlocks))},
	{"same_value", GlobalRace, "write of 4 bytes at offset 0", first(1)},
	{"shared_word", GlobalRace, "of 2 bytes", first(0x01010101)},
	{"block_atomic", GlobalRace, "atomic only within its block", first(sumOf(0, 256))},
	{"last_block", GlobalRace, "orders it with the write", firstThreads},
	{"last_block_volatile", GlobalRace, "volatile orders nothing", firstThreads},
	{"block_fence", GlobalRace, "orders it with the write", firstThreads},
	{"ticket_too_early", GlobalRace, "orders it with the", func(i int) int { return when(i < 64, 4*i+64*6) }},
	{"look_back_release", GlobalRace, "orders it with the write by block (0,0,0)", blocksBefore},
	{"look_back_acquire", GlobalRace, "a fence is missing after the read of the flag", blocksBefore},
	{"look_back_volatile", GlobalRace, "volatile orders nothing", blocksBefore},
	{"relaxed_flag", GlobalRace, "orders it with the write by block (0,0,0)", func(i int) int { return 63 - i%64 }},
	{"spin_lock", GlobalRace, "orders it with the", first(32 * sumOf(0, 8))},

	{"global_max", Uninitialised, "it goes into a result that is stored", identity},
	{"global_branch", Uninitialised, "it decides a branch", first(128)},
	{"global_address", Uninitialised, "it decides an address", func(i int) int { return i ^ 1 }},
	{"shared_tail", Uninitialised, "found offset 200 of tile uninitialised", func(w int) int { return when(w < 8, sumOf(32*w, 32*w+32-w%2*14)) }},
	{"shared_bins", Uninitialised, "it goes into an atomic update", func(int) int { return 16 }},
	{"local_array", Uninitialised, "of the thread's local memory", func(i int) int { return i%16*(i%16) + 1 }},
	{"unset_variable", Uninitialised, "a variable that is in a register", func(i int) int { return when(i%64 < 60, i) + 1 }},
	{"copied_field", Uninitialised, "of buffer", func(i int) int { return 1 + (i ^ 1) }},
	{"async_copy", Uninitialised, "found offset 240 of buffer", func(i int) int { return when(i%64 < 60, 2*i) }},

	{"after_shuffle", Race, "no barrier orders it after the write by thread (0,0,0)", func(i int) int { return i / 32 * 32 }},
	{"after_vote", Race, "no barrier orders it after the write by thread (9,0,0)", func(i int) int { return i/32*32 + 9 }},
	{"volatile_shared", Race, "volatile orders nothing", func(i int) int { return when(i%64 >= 32, i-32) }},
	{"volatile_handover", Race, "volatile orders nothing", func(b int) int { return when(b < strictBlocks, 64*b+32) }},

	{"read_only_cache", StaleRead, "it goes through the read-only cache, which may not show the write", func(i int) int { return i ^ 32 }},
	{"next_row", StaleRead, "goes through the read-only cache", identity},
}

func TestStrictBugs(t *testing.T) {
	for _, file := range []string{"strict.ptx", "strict_debug.ptx"} {
		t.Run(file, func(t *testing.T) { checkStrictBugs(t, readFile(t, file)) })
	}
}

func checkStrictBugs(t *testing.T, ptx string) {
	const n = strictBlocks * strictThreads
	var d device
	p, source := d.load(t, ptx), readFile(t, "strict.cu")
	require.Len(t, strictBugs, strings.Count(source, "\nPAIR("))
	run := func(t *testing.T, name string, strict, allowRaces bool) ([]int, error) {
		out := d.words(n, nil)
		k, l := d.prepare(t, p, name, strictBlocks, strictThreads, out.Base, d.words(n, identity).Base, d.words(4*n, nil).Base, d.fresh(4*n).Base)
		l.Strict, l.AllowRaces = strict, allowRaces
		_, err := k.Run(l)
		return intsOf(out), err
	}
	for _, bug := range strictBugs {
		t.Run(bug.kernel, func(t *testing.T) {
			_, err := run(t, bug.kernel, true, false)
			require.Equal(t, bug.kind, faultOf(t, err).Kind, err)
			assert.ErrorContains(t, err, bug.detail)
			places := regexp.MustCompile(`strict\.cu:\d+`).FindAllString(err.Error(), -1)
			assert.ElementsMatch(t, markedLines(source, bug.kernel), slices.Compact(places), err)

			_, err = run(t, bug.kernel, false, false)
			assert.NoError(t, err, "the usual checks let it pass")
			_, err = run(t, bug.kernel, true, true)
			assert.Equal(t, bug.kind == Uninitialised, err != nil, "with races allowed: %v", err)

			got, err := run(t, bug.kernel+"_fixed", true, false)
			require.NoError(t, err)
			assert.Equal(t, intsOf(d.words(n, bug.fixed)), got)
		})
	}
}

func markedLines(source, kernel string) (places []string) {
	for i, line := range strings.Split(source, "\n") {
		if strings.HasSuffix(line, "// BUG "+kernel) {
			places = append(places, fmt.Sprintf("strict.cu:%d", i+1))
		}
	}
	return places
}
