package interp

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// gridScript is a random kernel for 2 blocks of 64 threads, with a plain account of what it leaves unordered.
type gridScript struct {
	body        strings.Builder
	epoch, warp int // the barriers so far: of the block, and of either kind
	accesses    []gridAccess
	hasBytes    bool
}

type gridAccess struct {
	thread, offset, size, epoch, warp int
	writes                            bool
}

// access has a range of threads touch memory, each stride elements from the one before.
func (s *gridScript) access(t *rapid.T) {
	from := rapid.SampledFrom([]int{0, 1, 32, 64, 70}).Draw(t, "from")
	count, size := rapid.SampledFrom([]int{1, 2, 32, 40}).Draw(t, "count"), 1<<rapid.IntRange(0, 3).Draw(t, "size")
	stride, writes := rapid.SampledFrom([]int{1, 1, 1, 0, 2, 33}).Draw(t, "stride")*size, rapid.IntRange(0, 2).Draw(t, "kind") == 0
	start := rapid.SampledFrom([]int{0, 0, 8, 128, 256, 4088}).Draw(t, "start")
	for i := range count {
		s.accesses = append(s.accesses, gridAccess{from + i, start + i*stride, size, s.epoch, s.warp, writes})
	}
	s.hasBytes = s.hasBytes || size == 1
	fmt.Fprintf(&s.body, "sub.u32 %%r1, %%r0, %d; setp.lt.u32 %%p0, %%r1, %d; mad.wide.u32 %%d0, %%r1, %d, %%out; @%%p0 ", from, count, stride)
	if writes {
		fmt.Fprintf(&s.body, "st.global.b%d [%%d0+%d], 1;\n", 8*size, start)
	} else {
		fmt.Fprintf(&s.body, "ld.global.b%d %%d1, [%%d0+%d];\n", 8*size, start)
	}
}

func (s *gridScript) races() bool {
	for i, a := range s.accesses {
		for _, b := range s.accesses[:i] {
			ordered := a.thread == b.thread || a.thread/64 == b.thread/64 && a.epoch != b.epoch || a.thread/32 == b.thread/32 && a.warp != b.warp
			if !ordered && (a.writes || b.writes) && a.offset < b.offset+b.size && b.offset < a.offset+a.size {
				return true
			}
		}
	}
	return false
}

// With block barriers alone, the search is exact. With warp barriers, or with single bytes, it may miss a race, but never invents one.
func TestGlobalRacesAgreeWithAPlainAccount(t *testing.T) {
	for _, warpBarriers := range []bool{false, true} {
		rapid.Check(t, func(r *rapid.T) {
			var s gridScript
			for range rapid.IntRange(1, 8).Draw(r, "steps") {
				switch step := rapid.IntRange(0, 4).Draw(r, "step"); {
				case step < 3:
					s.access(r)
				case step == 3 || !warpBarriers:
					s.epoch, s.warp = s.epoch+1, s.warp+1
					s.body.WriteString("bar.sync 0;\n")
				default:
					s.warp++
					s.body.WriteString("bar.warp.sync -1;\n")
				}
			}
			k, l, _ := prepareBody(t, "mov.u32 %r0, %ctaid.x; mad.lo.u32 %r0, %r0, 64, %t;\n"+s.body.String(), 2, 64, 4096)
			l.Strict = true
			if _, err := k.Run(l); err != nil {
				require.ErrorContains(r, err, GlobalRace.String())
				require.True(r, s.races(), "%v\n%s", err, &s.body)
			} else {
				require.True(r, warpBarriers || s.hasBytes || !s.races(), s.body.String())
			}
		})
	}
}

// In each case block 0 writes a word and raises a flag, for which block 1 waits before it reads the word.
func TestWhatOrdersTwoBlocks(t *testing.T) {
	const (
		write, read = "st.b32 [%out], 1;", "ld.b32 %r2, [%out];"
		raise, poll = "st.relaxed.gpu.b32 [%out+4], 1;", "ld.relaxed.gpu.b32 %r1, [%out+4];"
		fence       = "fence.acq_rel.gpu;"
	)
	wait := func(load string) string { return "{ again: " + load + " setp.eq.u32 %p1, %r1, 0; @%p1 bra again; }" }
	in := func(thread int, code string) string {
		return fmt.Sprintf("{ setp.ne.u32 %%p2, %%t, %d; @%%p2 bra skip; %s skip: }", thread, code)
	}
	producer, consumer := in(0, write+fence+raise), in(0, wait(poll)+fence+read)
	for name, c := range map[string]struct {
		first, second string
		races         bool
	}{
		"fences":                   {producer, consumer, false},
		"a write after the fence":  {in(0, fence+write+raise), consumer, true},
		"a fence before the wait":  {producer, in(0, fence+wait(poll)+read), true},
		"a narrow fence after it":  {producer, in(0, wait(poll)+"membar.cta;"+read), true},
		"release and acquire":      {in(0, write+"red.release.gpu.add.u32 [%out+4], 1;"), in(0, wait("ld.acquire.gpu.b32 %r1, [%out+4];")+read), false},
		"a write after a release":  {in(0, "red.release.gpu.add.u32 [%out+4], 1;"+write), consumer, true},
		"a release of other words": {in(0, write+"st.release.gpu.b32 [%out+8], 1;"+raise), consumer, true},
		"a plain atomic acquires":  {producer, in(0, wait("atom.add.u32 %r1, [%out+4], 0;")+read), false},
		"a relaxed one does not":   {producer, in(0, wait("atom.relaxed.gpu.add.u32 %r1, [%out+4], 0;")+read), true},
		"past the cache, as CUB":   {in(0, write+fence+"st.cg.b32 [%out+4], 1;"), in(0, wait("ld.cg.b32 %r1, [%out+4];")+fence+read), false},
		"the flag is set back":     {in(0, raise), in(0, wait(poll)+"st.b32 [%out+4], 0;"), false},
		"another warp's write":     {in(32, write) + in(0, fence+raise), consumer, true},
		"with a barrier":           {in(32, write) + "bar.sync 0;" + in(0, fence+raise), consumer, false},
		"with a named barrier":     {in(32, write) + "{ setp.ge.u32 %p3, %t, 64; @%p3 ret; } bar.sync 1, 64;" + in(0, fence+raise), consumer, false},
		"another lane's write":     {in(1, write) + in(0, fence+raise), consumer, true},
		"with a warp barrier":      {in(1, write) + "bar.warp.sync -1;" + in(0, fence+raise), consumer, false},
		"another warp's read":      {producer, in(0, wait(poll)+fence) + in(32, read), true},
		"after a barrier":          {producer, in(0, wait(poll)+fence) + "bar.sync 0;" + in(32, read), false},
		"after a flag in shared memory": {producer, ".shared .b32 s;" + in(0, "st.shared.b32 [s], 0;") + "bar.sync 0;" +
			in(0, wait(poll)+fence+"st.release.cta.shared.b32 [s], 1;") + in(32, wait("ld.acquire.cta.shared.b32 %r1, [s];")+read), false},
		"a guess for a compare-and-swap": {in(0, "red.add.u32 [%out], 1;"), in(0, read+"atom.cas.b32 %r3, [%out], %r2, 5;"), false},
		"a read that is none":            {in(0, "red.add.u32 [%out], 1;"), in(0, read+"atom.cas.b32 %r3, [%out], 5, %r2;"), true},
	} {
		t.Run(name, func(t *testing.T) {
			k, l, _ := prepareBody(t, "mov.u32 %r0, %ctaid.x; setp.eq.u32 %p0, %r0, 1; @%p0 bra second; {"+c.first+"} ret; second: {"+c.second+"}", 2, 96, 3)
			l.Strict = true
			if _, err := k.Run(l); c.races {
				assert.Equal(t, GlobalRace, faultOf(t, err).Kind, err)
			} else {
				assert.NoError(t, err)
			}
		})
	}
}

// Every block reads what the first wrote, which it knows of only through all the blocks in between.
func TestOrderPassesDownALongChain(t *testing.T) {
	const blocks = 300
	k, l, out := prepareBody(t, `mov.u32 %r0, %ctaid.x; mad.wide.u32 %d0, %r0, 4, %out; setp.eq.u32 %p0, %r0, 0; @%p0 st.b32 [%out], 7; @%p0 bra go;
		again: ld.acquire.gpu.b32 %r1, [%d0]; setp.eq.u32 %p1, %r1, 0; @%p1 bra again;
		go: ld.b32 %r1, [%out]; st.release.gpu.b32 [%d0+4], %r1;`, blocks, 1, blocks+1)
	l.Strict = true
	_, err := k.Run(l)
	require.NoError(t, err)
	assert.Equal(t, 7, intsOf(out)[blocks])
}

func TestKnowledgeAgreesWithAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		trees, plain := []*knowledge{nil}, []map[uint64]uint32{{}}
		for range rapid.IntRange(1, 40).Draw(t, "steps") {
			a, b := rapid.IntRange(0, len(trees)-1).Draw(t, "a"), rapid.IntRange(0, len(trees)-1).Draw(t, "b")
			block, part, time := rapid.Int64Range(0, 9).Draw(t, "block"), rapid.IntRange(0, 5).Draw(t, "part"), rapid.Uint32Range(1, 9).Draw(t, "time")
			joined := maps.Clone(plain[a])
			joined[knowledgeKey(block, part)] = max(joined[knowledgeKey(block, part)], time)
			for key, time := range plain[b] {
				joined[key] = max(joined[key], time)
			}
			trees, plain = append(trees, trees[a].with(block, part, time).join(trees[b])), append(plain, joined)
		}
		for i, tree := range trees {
			for n := range 60 {
				if key := knowledgeKey(int64(n/6), n%6); tree.timeOf(key) != plain[i][key] {
					t.Fatalf("clock %d has %d for %#x, want %d", i, tree.timeOf(key), key, plain[i][key])
				}
			}
		}
	})
}

// Each element is written, and then read by two other threads, in the order that costs the most.
func TestShadowTakesAtMost16BytesForEachByteTouched(t *testing.T) {
	const blocks, threads = 128, 128
	for _, c := range []struct{ size, stride int }{{1, 1}, {2, 2}, {4, 4}, {16, 16}, {4, 8}, {4, 32}, {4, 128}, {8, 512}} {
		name, value := fmt.Sprint("b", 8*c.size), "%d1"
		if c.size == 16 {
			name, value = "v2.b64", "{%d1, %d1}"
		}
		at := func(shift int) string {
			return fmt.Sprintf("mad.lo.u32 %%r1, %%t, 37, %d; and.b32 %%r1, %%r1, 127; add.u32 %%r1, %%r1, %%r0; mad.wide.u32 %%d0, %%r1, %d, %%out;", shift, c.stride)
		}
		load := "ld." + name + " " + value + ", [%d0];"
		body := "mov.u32 %r0, %ctaid.x; mul.lo.u32 %r0, %r0, 128; mov.b64 %d1, 0;" +
			at(0) + "st." + name + " [%d0], " + value + "; bar.sync 0;" + at(1) + load + at(2) + load
		k, l, _ := prepareBody(t, body, blocks, threads, blocks*threads*c.stride/4)
		assert.LessOrEqual(t, float64(shadowBytes(t, k, l))/float64(blocks*threads*c.size), 16.0, "%+v", c)
	}
}

// Thread 0 reports a panic and exits, and leaves its part undone.
func TestNoFaultHidesAPanic(t *testing.T) {
	for name, rest := range map[string]string{
		"an uninitialised value": ".shared .b32 s; bar.sync 0; ld.shared.b32 %r0, [s]; add.u32 %r0, %r0, 1; st.b32 [%d0], %r0;",
		"a shuffle from it":      "shfl.sync.idx.b32 %r0, %t, 0, 31, -1; st.b32 [%d0], %r0;",
		"a global race":          "bar.sync 0; st.b32 [%out], %t;",
		"a shared race":          ".shared .b32 s; bar.sync 0; st.shared.b32 [s], %t;",
	} {
		for _, isSlot := range []bool{false, true} {
			var d device
			out, slot := d.words(warpSize, nil), d.words(4, nil)
			d.regions[1].Internal, d.regions[1].ErrorSlot = true, isSlot
			body := fmt.Sprintf("mad.wide.u32 %%d0, %%t, 4, %%out; setp.eq.u32 %%p0, %%t, 0; @%%p0 atom.exch.b64 %%d1, [%d], 1; @%%p0 exit;", slot.Base)
			k, l := d.prepare(t, d.load(t, kernelText(body+rest)), "k", 1, warpSize, out.Base)
			l.Strict = true
			_, err := k.Run(l)
			assert.Equal(t, isSlot, err == nil, "%s: %v", name, err)
		}
	}
}
