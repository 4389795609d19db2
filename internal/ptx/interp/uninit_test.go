package interp

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// runStrictly runs a body in one block. %d0 points at 16 bytes of each thread's own that nothing has written.
func runStrictly(t *testing.T, body string, threads int) (Region, error) {
	t.Helper()
	var d device
	memory := d.fresh(4 * threads)
	text := kernelText("mul.wide.u32 %d0, %t, 16; add.u64 %d0, %d0, %out; " + body)
	k, l := d.prepare(t, d.load(t, text), "k", 1, threads, memory.Base)
	l.Strict, l.StepLimit = true, 0
	_, err := k.Run(l)
	return memory, err
}

// Each body makes %r1 from %r0, whose low half is uninitialised, and %r7, which is so altogether. Then it is stored.
func TestWhichBitsAreUninitialised(t *testing.T) {
	const stored, branch, address = "goes into a result that is stored", "decides a branch", "decides an address"
	const clean, all = 0b0000, 0b1111
	for _, c := range []struct {
		body  string
		bytes uint64 // those of %r1 that are uninitialised
		fault string
	}{
		{"mov.b32 %r1, %r0;", 0b0011, ""},
		{"mov.b32 {%h0, %h1}, %r0; mov.b32 %r1, {%h1, %h0};", 0b1100, ""},
		{"mov.v2.b32 {%r1, %r2}, {%t, %r7};", clean, ""},
		{"shr.u32 %r1, %r0, 16;", clean, ""},
		{"shr.s32 %r1, %r7, 24;", all, ""},
		{"shl.b32 %r1, %r0, 8;", 0b0110, ""},
		{"shl.b32 %r1, %r0, 1;", 0, stored},
		{"shl.b32 %r1, 1, %r7;", 0, stored},
		{"mul.lo.u32 %r1, %r0, 256;", 0b0110, ""},
		{"shf.r.wrap.b32 %r1, %r0, %r7, 16;", 0b1100, ""},
		{"prmt.b32 %r1, %r0, %t, 0x7430;", 0b0001, ""},
		{"bfe.u32 %r1, %r0, 16, 8;", clean, ""},
		{"bfi.b32 %r1, %t, %r0, 0, 8;", 0b0010, ""},
		{"cvt.u32.u8 %r1, %r0;", 0b0001, ""},
		{"cvt.u64.u32 %d1, %r7; shr.u64 %d1, %d1, 32; cvt.u32.u64 %r1, %d1;", clean, ""},
		{"ld.s8 %r1, [%d0];", all, ""},
		{"and.b32 %r1, %r0, 0xffff0000;", clean, ""},
		{"and.b32 %r1, %r7, 0xff; or.b32 %r1, %r1, 0x1200;", 0b0001, ""},
		{"or.b32 %r1, %r0, 0xffff;", clean, ""},
		{"or.b32 %r1, %r0, 4;", 0, stored},
		{"and.b32 %r1, %r0, %r7;", 0, stored},
		{"xor.b32 %r1, %r0, %t;", 0, stored},
		{"xor.b32 %r1, %r0, %t; shr.u32 %r1, %r1, 16;", clean, ""},
		{"lop3.b32 %r1, 0xff, %r7, %t, 0xca;", 0b0001, ""},
		{"add.u32 %r1, %r0, 1;", 0, stored},
		{"add.u32 %r1, %r0, 1; mov.b32 %r1, %t;", clean, ""},
		{"max.f32 %r1, %r7, 0f3F800000;", 0, stored},
		{"mul.f32 %r1, %r7, 0f00000000;", 0, stored},
		{"shr.u32 %r2, %r0, 16; shl.b32 %r3, %r7, 16; or.b32 %r2, %r2, %r3; cvt.u32.u16 %r1, %r2; add.u32 %r1, %r1, 1;", clean, ""},
		{"add.f16x2 %r1, %r0, %t; shr.u32 %r1, %r1, 16;", clean, ""},
		{"add.f16x2 %r1, %r0, %t;", 0, stored},
		{"cvt.rn.f16x2.f32 %r1, %t, %r7; shr.u32 %r1, %r1, 16;", clean, ""},
		{"cvt.rn.f16x2.f32 %r1, %r7, %t; shr.u32 %r1, %r1, 16;", 0, stored},
		{"add.cc.u32 %r2, %r7, 1; addc.u32 %r1, 0, 0;", 0, stored},
		{"add.cc.u32 %r2, %r7, 1; add.cc.u32 %r2, %t, 1; addc.u32 %r1, 0, 0;", clean, ""},

		{"selp.b32 %r1, %r7, %t, %p1;", clean, ""},
		{"selp.b32 %r1, %t, %r7, %p1;", all, ""},
		{"selp.b32 %r1, 1, 2, %p0;", 0, stored},
		{"@%p0 mov.b32 %r1, 0;", 0, branch},
		{"mov.b32 %r1, 0; @%p1 mov.b32 %r1, %r7;", clean, ""},
		{"and.pred %p2, %p0, %p1; selp.b32 %r1, 1, 2, %p2;", clean, ""},
		{"or.pred %p2, %p0, %p1; selp.b32 %r1, 1, 2, %p2;", 0, stored},
		{"@%p3 ret;", 0, branch},
		{"add.u32 %r1, %r6, 1;", 0, "a variable that is in a register"},
		{"cvt.u64.u32 %d1, %r7; and.b64 %d1, %d1, 4; add.u64 %d1, %d1, %d0; ld.b32 %r1, [%d1];", 0, address},
		{"bar.red.popc.u32 %r1, 0, %p0;", 0, "decides what bar does"},

		{"selp.b32 %r2, %r7, %t, %p2; shfl.sync.idx.b32 %r1, %r2, 4, 31, -1;", clean, ""},
		{"selp.b32 %r2, %r7, %t, %p2; shfl.sync.idx.b32 %r1, %r2, 5, 31, -1;", all, ""},
		{"shfl.sync.idx.b32 %r1, %t, %r7, 31, -1;", 0, stored},
		{"selp.b32 %r2, %r7, %t, %p2; redux.sync.add.u32 %r1, %r2, -1;", 0, stored},
		{"and.pred %p2, %p0, %p2; vote.sync.ballot.b32 %r1, %p2, -1; and.b32 %r1, %r1, 31;", clean, ""},
		{"and.pred %p2, %p0, %p2; vote.sync.ballot.b32 %r1, %p2, -1;", 0, stored},
		{"and.pred %p2, %p0, %p2; vote.sync.all.pred %p2, %p2, -1; selp.b32 %r1, 1, 2, %p2;", clean, ""},
		{"and.pred %p2, %p0, %p2; vote.sync.any.pred %p2, %p2, -1; selp.b32 %r1, 1, 2, %p2;", 0, stored},

		{".local .b32 v; st.local.b32 [v], %r0; ld.local.b32 %r1, [v];", 0b0011, ""},
		{".local .b32 v; add.u32 %r1, %r7, 1; st.local.b32 [v], %r1; mov.b32 %r1, 0;", clean, ""},
		{".local .b32 v; add.u32 %r1, %r7, 1; st.local.b32 [v], %r1; ld.local.b32 %r1, [v];", 0, stored},
		{"atom.exch.b32 %r1, [%d0], 1;", 0b0011, ""},
		{"atom.exch.b32 %r1, [%d0], 1; atom.add.u32 %r1, [%d0], 1;", clean, ""},
		{"atom.max.u32 %r1, [%d0], 1;", 0, "goes into an atomic update"},
		{"st.b32 [%d0], 0; atom.add.u32 %r1, [%d0], %r7;", 0, "goes into an atomic update"},
	} {
		t.Run(c.body, func(t *testing.T) {
			memory, err := runStrictly(t, `st.b16 [%d0+2], 7; ld.b32 %r0, [%d0]; ld.b32 %r7, [%d0+4];
				setp.eq.u32 %p0, %r7, 0; setp.gt.u32 %p1, %t, 99; setp.eq.u32 %p2, %t, 5;`+c.body+"st.b32 [%d0+8], %r1;", warpSize)
			if c.fault != "" {
				require.Equal(t, Uninitialised, faultOf(t, err).Kind, err)
				assert.ErrorContains(t, err, c.fault)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, c.bytes, memory.Uninit.bits(8, 4))
		})
	}
}

func TestWhichFaultIsReportedAfterAnUninitialisedValue(t *testing.T) {
	const use = ".shared .b32 s; setp.lt.u32 %p0, %t, 32; @%p0 ld.shared.b32 %r0, [s]; add.u32 %r0, %r0, 1; @%p0 st.b32 [%d0], %r0;"
	for rest, want := range map[string]FaultKind{
		"":                            Uninitialised,
		"@!%p0 st.shared.b32 [s], 1;": Race, // with the very read
		"st.b32 [%out+4], 1;":         Uninitialised,
		"ld.b32 %r0, [%out-4];":       Uninitialised,
		"again: bra again;":           Uninitialised,
	} {
		_, err := runStrictly(t, use+rest, 64)
		assert.Equal(t, want, faultOf(t, err).Kind, "%s: %v", rest, err)
	}
}

// Lane 4r+c holds parts of rows r and r+8 of A, C and D, and of column r of B.
func TestAnUninitialisedRowSpoilsOnlyItsRowOfAProduct(t *testing.T) {
	const tile = `.shared .align 16 .b8 tile[256]; mov.u32 %r0, tile; mad.lo.u32 %r0, %t, 16, %r0;
		setp.lt.u32 %p0, %t, 13; @%p0 st.shared.v4.b32 [%r0], {0, 0, 0, 0}; bar.sync 0;
		ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%r1, %r2}, [%r0]; mov.b32 %r3, 0;`
	const byRow = tile + "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%r4, %r5, %r6, %r7}, {%r1, %r2}, {%r3}, {%r3, %r3, %r3, %r3};"
	const byColumn = tile + "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%r4, %r5, %r6, %r7}, {%r3, %r3}, {%r2}, {%r3, %r3, %r3, %r3};"
	for _, c := range []struct {
		body string
		lane int // the first that stores an uninitialised result, or -1
	}{
		{byRow + "st.v2.b32 [%d0], {%r4, %r5};", -1},
		{byRow + "setp.lt.u32 %p0, %t, 20; @%p0 st.v2.b32 [%d0], {%r6, %r7};", -1},
		{byRow + "st.v2.b32 [%d0], {%r6, %r7};", 20},
		{byColumn + "st.b32 [%d0], %r4;", 3},
		{byColumn + "st.b32 [%d0], %r5;", 2},
	} {
		if _, err := runStrictly(t, c.body, warpSize); c.lane < 0 {
			assert.NoError(t, err)
		} else {
			assert.Equal(t, [3]int{c.lane}, faultOf(t, err).Thread, err)
			assert.ErrorContains(t, err, "of tile uninitialised")
		}
	}
}

func TestUninitMapAgreesWithAList(t *testing.T) {
	const size = 2*pageBytes + 100
	rapid.Check(t, func(t *rapid.T) {
		maps := [2]*UninitMap{NewUninitMap(size), NewUninitMap(size)}
		lists := [2][]bool{slices.Repeat([]bool{true}, size), slices.Repeat([]bool{true}, size)}
		for range rapid.IntRange(1, 10).Draw(t, "steps") {
			to, n := rapid.IntRange(0, 1).Draw(t, "to"), rapid.SampledFrom([]int{0, 1, 5, 64, 200, pageBytes, size}).Draw(t, "n")
			at, from := rapid.IntRange(0, size-n).Draw(t, "at"), rapid.IntRange(0, size-n).Draw(t, "from")
			if rapid.Bool().Draw(t, "copies") {
				maps[to].Copy(uint64(at), maps[1-to], uint64(from), uint64(n))
				copy(lists[to][at:][:n], lists[1-to][from:])
			} else {
				maps[to].Initialise(uint64(at), uint64(n))
				clear(lists[to][at:][:n])
			}
			require.Equal(t, slices.Contains(lists[to][from:][:n], true), maps[to].any(uint64(from), uint64(n)))
		}
		for which, list := range lists {
			got := make([]bool, size)
			for i := range got {
				got[i] = maps[which].any(uint64(i), 1)
			}
			require.True(t, slices.Equal(list, got))
		}
	})
}
