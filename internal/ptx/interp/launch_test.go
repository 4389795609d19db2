package interp

import (
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/base/byteset"
)

func prepareBody(t *testing.T, body string, grid, block, words int) (*Kernel, *Launch, Region) {
	t.Helper()
	var d device
	out := d.words(words, nil)
	k, l := d.prepare(t, d.load(t, kernelText(body)), "k", grid, block, out.Base)
	return k, l, out
}

func TestBadLaunchRunsNothing(t *testing.T) {
	for want, spoil := range map[string]func(*Launch){
		"grid (-1,1,1) is out of range":                       func(l *Launch) { l.Grid[0] = -1 },
		"block (32,33,1) must have 1 to 1024 threads":         func(l *Launch) { l.Block[1] = 33 },
		"block (32,1,0) must have 1 to 1024 threads":          func(l *Launch) { l.Block[2] = 0 },
		"4 bytes of parameters, want 8":                       func(l *Launch) { l.Params = l.Params[:4] },
		"0 static and 262145 dynamic bytes of shared memory,": func(l *Launch) { l.SharedBytes = MaxSharedBytes + 1 },
	} {
		k, l, out := prepareBody(t, "st.u32 [%out], 1;", 1, 32, 1)
		spoil(l)
		_, err := k.Run(l)
		assert.ErrorContains(t, err, "invalid launch of kernel k: "+want)
		assert.Equal(t, []int{0}, intsOf(out))
	}
}

func TestEmptyGridRunsNothing(t *testing.T) {
	k, l, _ := prepareBody(t, "trap;", 0, 32, 1)
	_, err := k.Run(l)
	assert.NoError(t, err)
}

func TestFaultIsThatOfTheLowestBlock(t *testing.T) {
	// Block 1 takes far longer to get there than the ones after it.
	k, l, _ := prepareBody(t, `mov.u32 %r0, %ctaid.x; setp.eq.u32 %p0, %r0, 0; @%p0 ret; setp.eq.u32 %p0, %r0, 1; selp.s32 %r0, 20000, 0, %p0;
		slow: sub.s32 %r0, %r0, 1; setp.gt.s32 %p0, %r0, 0; @%p0 bra slow; trap;`, 1<<30, 1, 1)
	_, err := k.Run(l)
	assert.Equal(t, [3]int{1, 0, 0}, faultOf(t, err).Block)
}

func TestBlocksThatWaitForOneThatFaultedEnd(t *testing.T) {
	k, l, _ := prepareBody(t, `mov.u32 %r0, %ctaid.x; setp.eq.u32 %p0, %r0, 3; @%p0 trap;
		wait: ld.volatile.u32 %r0, [%out]; setp.eq.u32 %p0, %r0, 0; @%p0 bra wait;`, 4, 1, 1)
	l.StepLimit = 0
	_, err := k.Run(l)
	assert.Equal(t, Trap, faultOf(t, err).Kind)
}

func TestFootprintIsExact(t *testing.T) {
	const blocks, threads = 3 * blocksPerReport, 100
	// Of its 16 bytes, a thread reads 0 and 1, writes 4 and updates 8 to 11.
	k, l, out := prepareBody(t, `mov.u32 %r0, %ctaid.x; mad.lo.u32 %r0, %r0, 100, %t; mad.wide.u32 %d0, %r0, 16, %out;
		ld.u16 %h0, [%d0]; st.u8 [%d0+4], %h0; red.add.u32 [%d0+8], 1;`, blocks, threads, 4*blocks*threads)
	touched, err := k.Run(l)
	require.NoError(t, err)
	require.Len(t, touched, 1)
	touch := touched[out.Base]
	for got, part := range map[*byteset.Set][2]uint64{&touch.Read: {0, 2}, &touch.Written: {4, 1}, &touch.Atomic: {8, 4}} {
		var want, missing byteset.Set
		for i := range uint64(blocks * threads) {
			want.Add(16*i+part[0], part[1])
		}
		missing.Merge(&want)
		missing.Subtract(got)
		got.Subtract(&want)
		assert.True(t, missing.Empty() && got.Empty(), part)
	}
}

func TestConcurrentLaunchesLoseNoAtomicUpdate(t *testing.T) {
	const launches, blocks, threads = 4, 50, 64
	k, l, out := prepareBody(t, "red.add.u32 [%out], 1;", blocks, threads, 1)
	var all sync.WaitGroup
	for range launches {
		all.Go(func() {
			_, err := k.Run(l)
			assert.NoError(t, err)
		})
	}
	all.Wait()
	assert.Equal(t, []int{launches * blocks * threads}, intsOf(out))
}

func TestMemoryFollowsTheBlocksInFlight(t *testing.T) {
	const blocks, sharedBytes = 4000, 16 << 10
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	k, l, _ := prepareBody(t, ".shared .b32 s[4096]; .local .b8 pad[512]; st.shared.b32 [s], 1; bar.sync 0; st.u32 [%out], 1;", blocks, 64, 1)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := k.Run(l)
	runtime.ReadMemStats(&after)
	require.NoError(t, err)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(blocks*sharedBytes/50))
}
