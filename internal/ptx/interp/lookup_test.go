package interp

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

func lookUp(t *testing.T, ptx string) error {
	t.Helper()
	_, err := new(device).load(t, ptx).Kernel("k")
	return err
}

func TestUnsupportedInstructionIsRefusedThoughNeverReached(t *testing.T) {
	for statement, reason := range map[string]string{
		"mma.sync.aligned.m8n8k4.col.col.f64.f64.f64.f64 {%d0, %d1}, {%d2}, {%d3}, {%d4, %d5}": "",
		"wmma.load.a.sync.aligned.col.m8n8k32.s4 {%r0}, [%d1]":                                 "",
		"ldmatrix.sync.aligned.m8n16.x1.shared.b8x16.b4x16_p64 {%r0}, [%r1]":                   " without one of .m8n8",
		"tex.1d.v4.s32.s32 {%r0, %r1, %r2, %r3}, [%d0, {%r4}]":                                 "",
		"sust.b.1d.b32.trap [%d0, {%r0}], {%r1}":                                               "",
		"mapa.u64 %d0, %d1, %r0":                                                               "",
		"barrier.cluster.arrive":                                                               " with .cluster",
		"cp.async.bulk.commit_group":                                                           " with .bulk",
		"add.novel.s32 %r0, %r1, %r2":                                                          " with .novel",
		"add.f32x2 %d0, %d1, %d2":                                                              " without one of .u16",
		"mov.u32 %r0, %pm0":                                                                    " of %pm0",
	} {
		err := lookUp(t, kernelText("ret; "+statement+";"))
		assert.ErrorIs(t, err, errors.ErrUnsupported, statement)
		assert.ErrorContains(t, err, fmt.Sprintf("PTX line %d: the interpreter does not support %s%s", bodyLine, strings.Fields(statement)[0], reason))
	}
}

func TestRefusalReachesCallersAndSparesOtherKernels(t *testing.T) {
	p := new(device).load(t, header+`.file 1 "/src/mix.cu"
		.extern .func malloc();
		.func tensor() { .loc 1 9 1
			wgmma.fence.sync.aligned; }
		.entry caller() { call tensor; }
		.entry heap() { call malloc; }
		.entry cluster() .reqnctapercluster 2 { ret; }
		.entry plain() { ret; }`)
	for kernel, want := range map[string]string{
		"caller":  "PTX line 7 (mix.cu:9): the interpreter does not support wgmma.fence.sync.aligned",
		"heap":    "PTX line 9: the interpreter does not support call to the external function malloc",
		"cluster": "PTX line 10: the interpreter does not support .reqnctapercluster",
		"tensor":  `the module has no kernel "tensor"`,
	} {
		_, err := p.Kernel(kernel)
		assert.ErrorContains(t, err, want)
	}
	_, err := p.Kernel("plain")
	assert.NoError(t, err)
}

func TestMalformedKernel(t *testing.T) {
	for body, want := range map[string]string{
		"add.s32 %r0, %r1;":                          "add.s32 has 2 operands, want 3",
		"add.s32 %r8, %r1, 1;":                       `"%r8" is not a declared data register`,
		"add.s64 %r0, %d1, 1;":                       "%r0 has 32 bits, too few for .s64",
		"add.s32 5, %r1, 1;":                         "the destination of add.s32 must be a register",
		"@%r0 ret;":                                  `"%r0" is not a predicate`,
		"bra nowhere;":                               `"nowhere" is not a label`,
		"twice: twice: ret;":                         "twice is declared twice",
		"call k;":                                    `"k" is not a device function`,
		"ld.global.u32 %r0, %d0;":                    "ld.global.u32 needs an address in brackets",
		"ld.global.u32 %r0, [nothing];":              `"nothing" is not a declared register or variable`,
		"ld.v4.u32 {%r0, %r1}, [%d0];":               "an operand of ld.v4.u32 has 2 elements, want 4",
		".shared .b32 s; ld.global.b32 %r0, [s];":    "s is not in the space that ld.global.b32 names",
		"cp.async.ca.shared.global [%r0], [%d0], 5;": "cp.async copies 4, 8 or 16 bytes, not 5",
		".local .b8 big[600000];":                    "with big, local memory passes the limit of 524288 bytes",
		".shared .b8 big[300000]; mov.u32 %r0, big;": "with big, shared memory passes the limit of 262144 bytes or 4000 variables",
	} {
		var got *syntax.Error
		require.ErrorAs(t, lookUp(t, kernelText(body)), &got, body)
		assert.Equal(t, &syntax.Error{Line: bodyLine, Message: want}, got)
	}
}

func TestModuleThatCannotLoad(t *testing.T) {
	for ptx, want := range map[string]string{
		".version 8.1 .target sm_60":               "the interpreter does not support .address_size 32",
		header + ".global .b8 x;\n.global .b8 x;":  "PTX line 5: x is already defined on line 4",
		header + ".func f() {}\n.func f() {}":      "PTX line 5: f is already defined on line 4",
		header + ".global .u64 p = nothing;":       "PTX line 4: p is initialised with nothing, which is not",
		header + ".global .b8 huge[0x1000000000];": "variable huge of 68719476736 bytes: out of memory",
	} {
		m, err := syntax.Parse([]byte(ptx))
		require.NoError(t, err)
		_, err = Load(m, new(device).alloc)
		assert.ErrorContains(t, err, want)
	}
}

// FuzzKernel checks that no body makes the interpreter panic or fail by itself.
func FuzzKernel(f *testing.F) {
	for _, c := range programs {
		f.Add(c.body)
	}
	for _, c := range faultyPrograms {
		f.Add(c.body)
	}
	for _, c := range matrixPrograms {
		f.Add(tileSetup + c.body)
	}
	for _, c := range faultyMatrixPrograms {
		f.Add(tileSetup + c.body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		var d device
		m, err := syntax.Parse([]byte(kernelText(body)))
		if err != nil {
			return
		}
		p, err := Load(m, d.alloc)
		if err != nil {
			return
		}
		if _, err := p.Kernel("k"); err != nil {
			return
		}
		k, l := d.prepare(t, p, "k", 2, programThreads, d.words(programThreads, nil).Base)
		l.StepLimit = 500
		if _, err := k.Run(l); err != nil {
			require.NotEqual(t, Internal, faultOf(t, err).Kind, err)
		}
	})
}
