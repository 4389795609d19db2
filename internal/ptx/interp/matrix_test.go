package interp

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// ptx_test/conformance checks the results of tensor-core instructions. These tests are of their misuse, and of divergence.

const (
	// tileSetup gives each of two warps 512 bytes at %r7, where lane i stores i to all of row i, at %r6.
	tileSetup = `.shared .align 16 .b8 tile[1024]; mov.u32 %r7, tile; mad.lo.u32 %r6, %t, 16, %r7; and.b32 %r5, %t, 32;` +
		`mad.lo.u32 %r7, %r5, 16, %r7; mov.u32 %r4, %laneid; st.shared.v4.b32 [%r6], {%r4, %r4, %r4, %r4}; setp.lt.u32 %p0, %r4, 9;`
	loadTile = "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r0}, [%r6];"
	// sumOfOnes leaves 16 in %r0.
	sumOfOnes = "mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%r0, %r1}, {0x01010101}, {0x01010101}, {0, 0};"
	loadBytes = "wmma.load.a.sync.aligned.row.m8n32k16.s8 {%r0}, "
)

var matrixPrograms = map[string]struct {
	body string
	want func(thread int) int
}{
	"lanes wait for each other": {ifOdd("add.u32 %r1, %t, 1; bra late;") + "back: " + sumOfOnes + "bra end; late: bra back; end:", constantly(16)},
	"one warp's guard is false": {"mov.u32 %r0, 7; setp.lt.u32 %p1, %t, 32; @%p1 " + sumOfOnes, func(t int) int { return 16 - t/32*9 }},
	"unused lanes need no address": {
		"@!%p0 mov.u32 %r6, 1; " + loadTile, func(t int) int { return t % 32 / 4 },
	},
	"the result is the address":   {"ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r6}, [%r6]; mov.u32 %r0, %r6;", func(t int) int { return t % 32 / 4 }},
	"a stride of 0 repeats a row": {"wmma.load.a.sync.aligned.row.m8n32k16.shared.s8 {%r0}, [%r7+48], 0;", constantly(3)},
	"a constant sum": {
		"mma.sync.aligned.m16n8k4.row.col.f32.tf32.tf32.f32 {%r0, %r1, %r2, %r3}, {0, 0}, {0}, {2.0, 2.0, 2.0, 2.0};", constantly(0x40000000),
	},
}

func ifOdd(body string) string {
	return "and.b32 %r3, %t, 1; setp.eq.u32 %p2, %r3, 0; @%p2 bra even; " + body + " even: "
}

func runOnTwoWarps(t *testing.T, body string) ([]int, error) {
	t.Helper()
	var d device
	out := d.words(2*warpSize, nil)
	k, l := d.prepare(t, d.load(t, kernelText(tileSetup+"bar.warp.sync -1;"+body+storeResult)), "k", 1, 2*warpSize, out.Base)
	_, err := k.Run(l)
	return intsOf(out), err
}

func TestMatrixPrograms(t *testing.T) {
	for name, c := range matrixPrograms {
		t.Run(name, func(t *testing.T) {
			got, err := runOnTwoWarps(t, c.body)
			require.NoError(t, err)
			assert.Equal(t, intsOf(new(device).words(2*warpSize, c.want)), got)
		})
	}
}

var faultyMatrixPrograms = map[string]struct {
	body   string
	kind   FaultKind
	detail string
}{
	"lanes have exited":     {"@!%p0 exit; " + sumOfOnes, BadMask, "needs all 32 lanes of the warp at the same instruction, but only lanes 0x000001ff"},
	"a guard that differs":  {"@%p0 " + loadTile + "bar.sync 0;", BadMask, "lanes 0xfffffe00 never run it"},
	"one in each branch":    {ifOdd(sumOfOnes+"bra end;") + sumOfOnes + "end:", BadMask, "at the same instruction"},
	"a misaligned row":      {"add.u32 %r6, %r6, 8; " + loadTile, Misaligned, "offset 8 of tile is not aligned to 16 bytes"},
	"a row past the end":    {"stmatrix.sync.aligned.m8n8.x1.shared.b16 [%r6+1024], {%r0};", IllegalAddress, "outside the 1024 bytes of tile"},
	"rows in global memory": {"ldmatrix.sync.aligned.m8n8.x1.b16 {%r0}, [%out];", IllegalAddress, "needs an address in shared memory"},
	"another warp's rows":   {"xor.b32 %r6, %r6, 512; " + loadTile, Race, "no barrier orders it"},
	"a matrix past the end": {loadBytes + "[%out], 48;", IllegalAddress, "read of 16 bytes at 0x100000000120"},
	"an odd stride":         {loadBytes + "[%out], 20;", Misaligned, "a stride of 20 elements, which is not a multiple of 16 bytes"},
	"strides that differ":   {"selp.u32 %r1, 16, 32, %p0;" + loadBytes + "[%out], %r1;", IllegalInstruction, "those of lanes 0 and 9 differ"},
	"addresses that differ": {"mad.wide.u32 %d0, %t, 16, %out;" + loadBytes + "[%d0];", IllegalInstruction, "those of lanes 0 and 1 differ"},
	"metadata out of order": {
		"mma.sp::ordered_metadata.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%r0, %r1}, {0, 0}, {0, 0}, {0, 0}, 1, 0;", IllegalInstruction, "0001, at bit 0",
	},
	"metadata names no pair": {
		"mma.sp.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%r0, %r1}, {0, 0}, {0, 0}, {0, 0}, 0x4454, 0;", IllegalInstruction, "0101, at bit 4 of the metadata",
	},
}

func TestFaultyMatrixPrograms(t *testing.T) {
	for name, c := range faultyMatrixPrograms {
		t.Run(name, func(t *testing.T) {
			_, err := runOnTwoWarps(t, c.body)
			f := faultOf(t, err)
			assert.Equal(t, []any{c.kind, bodyLine}, []any{f.Kind, f.Line})
			assert.Contains(t, f.Detail, c.detail)
		})
	}
}

func TestMatrixFormsThatPTXDoesNotHave(t *testing.T) {
	for _, form := range []string{
		"mma.sync.aligned.m16n8k32.row.col.f32.f16.f16.f32", "mma.sync.aligned.m16n8k16.row.col.f32.f16.bf16.f32",
		"mma.sync.aligned.m16n8k16.row.col.f16.bf16.bf16.f16", "mma.sync.aligned.m16n8k16.row.row.f32.f16.f16.f32",
		"mma.sync.aligned.m16n8k16.row.col.f32.f32.f32.f32", "mma.sync.aligned.m16n8k16.row.col.f32.f16",
		"mma.sp.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64", "wmma.mma.sync.aligned.row.col.m16n16k16.s32.s8.u8.s32",
		"wmma.load.a.sync.aligned.row.m16n16k16.f32", "wmma.load.c.sync.aligned.row.m16n16k8.f16", "wmma.store.d.sync.aligned.row.m8n8k4",
		"ldmatrix.sync.aligned.m8n8.x4.global.b16",
	} {
		assert.ErrorIs(t, lookUp(t, kernelText(form+" {%r0}, [%d0];")), errors.ErrUnsupported, form)
	}
	for body, want := range map[string]string{
		"ldmatrix.sync.aligned.m8n8.x2.b16 {%r0}, [%d0];":                                       "has 1 elements, want 2",
		"mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%d0, %d1}, {%r0}, {%d3}, {%d4, %d5};": "%r0 has 32 bits",
		".local .b8 s[512];" + loadBytes + "[s];":                                               "cannot reach local memory",
	} {
		var got *syntax.Error
		require.ErrorAs(t, lookUp(t, kernelText(body)), &got, body)
		assert.Contains(t, got.Message, want)
	}
}

// BenchmarkMatrixProduct reports the multiply-adds that one core does in a second, with the loads of their operands.
func BenchmarkMatrixProduct(b *testing.B) {
	const rounds = 1000
	var d device
	p := d.load(b, kernelText(tileSetup+`.reg .b32 a<4>, b<2>, c<4>; cvt.u32.u64 %r0, %out;
		mad.lo.u32 c0, %t, 0x30005, 0x3c003c00; st.shared.v4.b32 [%r6], {c0, c0, c0, c0}; bar.warp.sync -1;
		mov.v4.b32 {c0, c1, c2, c3}, {0, 0, 0, 0};
		again:
		ldmatrix.sync.aligned.m8n8.x4.shared.b16 {a0, a1, a2, a3}, [%r6];
		ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {b0, b1}, [%r6];
		mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {c0, c1, c2, c3}, {a0, a1, a2, a3}, {b0, b1}, {c0, c1, c2, c3};
		sub.u32 %r0, %r0, 1; setp.ne.u32 %p0, %r0, 0; @%p0 bra again;`))
	k, l := d.prepare(b, p, "k", 1, warpSize, rounds)
	for b.Loop() {
		_, err := k.Run(l)
		require.NoError(b, err)
	}
	b.ReportMetric(float64(b.N)*rounds*16*8*16/1e6/b.Elapsed().Seconds(), "Mfma/s")
}
