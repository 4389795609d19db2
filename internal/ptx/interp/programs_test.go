package interp

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// The programs here are PTX that nvcc seldom or never writes.

const (
	programThreads = 40
	// storeResult writes %r0 to the thread's word of the output.
	storeResult = "\nmad.wide.u32 %d7, %t, 4, %out; st.global.b32 [%d7], %r0;"
	// undefinedValue leaves in %r1 what a shuffle gives for a lane that does not exist.
	undefinedValue = "shfl.sync.idx.b32 %r1, %t, 31, 31, -1; "
	poisonInt      = -0x24242425
)

func constantly(n int) func(int) int { return func(int) int { return n } }

var programs = map[string]struct {
	body string
	want func(thread int) int
}{
	"register is poisoned":      {"", constantly(poisonInt)},
	"shared memory is poisoned": {".shared .b32 s; ld.shared.b32 %r0, [s];", constantly(poisonInt)},
	"local memory is poisoned":  {".local .b32 s; ld.local.b32 %r0, [s];", constantly(poisonInt)},
	"inner name hides outer":    {"mov.b32 %r0, 1; { .reg .b32 %r0; mov.b32 %r0, 2; }", constantly(1)},
	"vector register": {
		".reg .v2 .b32 v; mov.v2.b32 v, {%t, 3}; mov.v2.b32 v, {v.y, v.x}; sub.s32 %r0, v.x, v.g;",
		func(t int) int { return 3 - t },
	},
	"128 bits": {
		".reg .b128 w; .local .align 16 .b8 s[16]; cvt.u64.u32 %d0, %t; mov.b128 w, {7, %d0}; st.local.b128 [s], w; ld.local.b32 %r0, [s+8];",
		identity,
	},
	"array element": {".const .s32 c[] = {5, -6}; ld.const.s32 %r0, c[1];", constantly(-6)},
	"branch table": {
		"rem.u32 %r0, %t, 3; table: .branchtargets a, b, c; brx.idx %r0, table; a: add.s32 %r0, %r0, 10; b: add.s32 %r0, %r0, 100; c:",
		func(t int) int { return []int{110, 101, 2}[t%3] },
	},
	"loop with two entries": {
		`mov.u32 %r0, 0; mov.u32 %r1, %t; and.b32 %r2, %t, 1; setp.eq.u32 %p0, %r2, 1; @%p0 bra odd;
		even: add.s32 %r0, %r0, 1; odd: sub.s32 %r1, %r1, 1; setp.gt.s32 %p0, %r1, 0; @%p0 bra even;`,
		func(t int) int { return max(t-t%2, 1-t) },
	},
	"alloca": {
		"stacksave.u64 %d1; alloca.u64 %d0, 8, 8; st.local.b32 [%d0+4], %t; ld.local.b32 %r0, [%d0+4]; stackrestore.u64 %d1;",
		identity,
	},
	"time passes": {
		"mov.u32 %r1, %clock; wait: nanosleep.u32 9; mov.u32 %r2, %clock; sub.u32 %r2, %r2, %r1; setp.lt.u32 %p0, %r2, 50000; @%p0 bra wait; mov.u32 %r0, 1;",
		constantly(1),
	},
	"mbarrier": {
		`.shared .b64 b; .shared .b32 s; setp.eq.u32 %p0, %t, 0; @%p0 mbarrier.init.shared.b64 [b], 40; bar.sync 0;
		setp.eq.u32 %p0, %t, 39; @%p0 st.shared.b32 [s], 5; mbarrier.arrive.shared.b64 _, [b];
		wait: mbarrier.try_wait.parity.shared.b64 %p1, [b], 0; @!%p1 bra wait; ld.shared.b32 %r0, [s];`,
		constantly(5),
	},
	"prefetch of a wild address": {"prefetch.global.L2 [%d0]; mov.u32 %r0, %t;", identity},
	"undefined value is overwritten on the stack": {
		undefinedValue + ".local .align 8 .b32 s[2]; st.local.v2.b32 [s], {%r1, %r1}; st.local.b32 [s+4], %t; ld.local.v2.b32 {%r2, %r0}, [s];",
		identity,
	},
}

var faultyPrograms = map[string]struct {
	body   string
	kind   FaultKind
	detail string
}{
	"null pointer":         {"ld.u32 %r0, [0];", IllegalAddress, "read of 4 bytes at 0x0"},
	"poisoned pointer":     {"st.u32 [%d0], 1;", IllegalAddress, "at 0xdbdbdbdbdbdbdbdb"},
	"straddles the end":    {".shared .align 8 .b8 s[12]; ld.shared.u64 %d0, [s+8];", IllegalAddress, "from offset 8 it runs past the 12 bytes of s"},
	"write to a constant":  {".const .b32 c; cvta.const.u64 %d0, c; st.u32 [%d0], 1;", IllegalAddress, "it is read-only memory, in c"},
	"past the parameters":  {"ld.param.u32 %r0, [out+8];", IllegalAddress, "outside the 8 bytes of the kernel's parameters"},
	"atomic on the stack":  {".local .b32 s; cvta.local.u64 %d0, s; atom.add.u32 %r0, [%d0], 1;", IllegalAddress, "an atomic cannot update local memory"},
	"misaligned vector":    {"st.global.v4.b32 [%out+8], {1, 2, 3, 4};", Misaligned, "not aligned to 16 bytes"},
	"misaligned cp.async":  {".shared .align 16 .b8 s[16]; setp.eq.u32 %p0, %t, 0; @%p0 cp.async.cg.shared.global [s], [%out+8], 16;", Misaligned, "not aligned to 16 bytes"},
	"one byte of a word":   {".shared .b32 s; setp.eq.u32 %p0, %t, 1; @%p0 st.shared.b8 [s+3], 1; ld.shared.b32 %r0, [s];", Race, "after the write by thread (1,0,0)"},
	"no such barrier":      {"bar.sync %t, 33;", IllegalInstruction, "barrier 0 for 33 threads"},
	"barrier of two sizes": {"and.b32 %r0, %t, 32; add.u32 %r0, %r0, 64; bar.sync 1, %r0;", Deadlock, "for 96 threads here and for 64"},
	"past a branch table":  {"table: .branchtargets a; brx.idx %t, table; a:", IllegalInstruction, "index 1 into a table of 1"},
	"bare mbarrier":        {".shared .b64 b; mbarrier.arrive.shared.b64 _, [b];", IllegalInstruction, "the mbarrier is not initialised"},
	"huge alloca":          {"alloca.u64 %d0, 1 << 20;", StackOverflow, "more than the limit of 524288"},
	"undefined value passes through the stack": {
		undefinedValue + ".local .b32 s; st.local.b32 [s], %r1; ld.local.b32 %r2, [s]; add.s32 %r0, %r2, 1;", BadMask, "the undefined result is stored",
	},
}

func runProgram(t *testing.T, d *device, p *Program) ([]int, error) {
	t.Helper()
	out := d.words(programThreads, nil)
	k, l := d.prepare(t, p, "k", 1, programThreads, out.Base)
	_, err := k.Run(l)
	return intsOf(out), err
}

func expect(t *testing.T, d *device, p *Program, want func(int) int) {
	t.Helper()
	got, err := runProgram(t, d, p)
	require.NoError(t, err)
	assert.Equal(t, intsOf(d.words(programThreads, want)), got)
}

func TestPrograms(t *testing.T) {
	for name, c := range programs {
		t.Run(name, func(t *testing.T) {
			var d device
			expect(t, &d, d.load(t, kernelText(c.body+storeResult)), c.want)
		})
	}
}

func TestFaultyPrograms(t *testing.T) {
	for name, c := range faultyPrograms {
		t.Run(name, func(t *testing.T) {
			var d device
			p := d.load(t, kernelText(c.body+storeResult))
			_, err := runProgram(t, &d, p)
			f := faultOf(t, err)
			assert.Equal(t, []any{c.kind, bodyLine}, []any{f.Kind, f.Line})
			assert.Contains(t, f.Detail, c.detail)

			_, again := runProgram(t, &d, p)
			assert.Equal(t, c.kind, faultOf(t, again).Kind)
		})
	}
}

func TestLinkedModules(t *testing.T) {
	var modules []*syntax.Module
	for _, ptx := range []string{
		kernelText("call (%r1), own, (%t); call (%r0), theirs, (%r1); ld.global.s32 %r1, [offset]; add.s32 %r0, %r0, %r1;"+storeResult) + `
		.extern .func (.reg .s32 y) theirs(.reg .s32 x);
		.extern .global .s32 offset;
		.const .s32 factor = 2;
		.func (.reg .s32 y) own(.reg .s32 x) { ld.const.s32 y, [factor]; mul.lo.s32 y, y, x; }`,
		header + `
		.visible .global .s32 offset = 1000;
		.const .s32 factor = 3;
		.func (.reg .s32 y) own(.reg .s32 x) { ld.const.s32 y, [factor]; { .reg .s32 factor; mov.s32 factor, x; add.s32 y, y, factor; } }
		.visible .func (.reg .s32 y) theirs(.reg .s32 x) { call (y), own, (x); }`,
	} {
		m, err := syntax.Parse([]byte(ptx))
		require.NoError(t, err)
		modules = append(modules, m)
	}
	linked, err := syntax.Link(modules...)
	require.NoError(t, err)
	var d device
	p, err := Load(linked, d.alloc)
	require.NoError(t, err)
	expect(t, &d, p, func(t int) int { return 2*t + 3 + 1000 })

	offset, found := p.Variable("offset")
	require.True(t, found)
	assert.Equal(t, []int{1000}, intsOf(offset))
}
