package ptxinfo

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/gen/internal/cxx"
)

func kernel(t *testing.T, params, body string) cxx.Kernel {
	t.Helper()
	text := ".version 8.1\n.target sm_60\n.address_size 64\n.global .b8 table[8];\n.entry _ZN2ns1kEv(" + params + ") {\n" + body + "\nret;\n}\n"
	unit, err := Unit("k.ptx", []byte(text))
	require.NoError(t, err)
	require.Len(t, unit.Kernels, 1)
	return unit.Kernels[0]
}

func TestWidths(t *testing.T) {
	k := kernel(t, ".param .u8 a, .param .s16 b, .param .b32 c, .param .f16 d, .param .f64 e, .param .align 4 .b8 f[12]", "")
	assert.Equal(t, "ns::k", k.Name)
	var got []string
	for _, p := range k.Params {
		got = append(got, p.Type.String())
	}
	assert.Equal(t, []string{"uint8", "int16", "uint32", "uint16", "float64", "char[]"}, got)
	assert.Equal(t, 12, k.Params[5].Type.Len)
}

func TestDeclaredPointers(t *testing.T) {
	const params = ".param .u64 .ptr .global .align 16 a, .param .u64 .ptr b, .param .u64 .ptr .shared .align 8 c"
	for _, body := range []string{"", "what only a driver knows"} {
		k := kernel(t, params, body)
		assert.Equal(t, []cxx.Kind{cxx.Pointer, cxx.Pointer, cxx.Unsigned}, []cxx.Kind{k.Params[0].Type.Kind, k.Params[1].Type.Kind, k.Params[2].Type.Kind})
		assert.Equal(t, []int{16, 1}, []int{k.Params[0].Type.Elem.Alignment(), k.Params[1].Type.Elem.Alignment()})
	}
}

func TestPointers(t *testing.T) {
	const load = ".reg .b64 %rd<9>; .reg .b32 %r; .reg .pred %p; ld.param.u64 %rd1, [a]; ld.param.u64 %rd2, [b];\n"
	for _, tt := range []struct {
		name, body string
		a, b       bool
	}{
		{"unused", "", false, false},
		{"converted, then offset", "cvta.to.global.u64 %rd3, %rd1; add.s64 %rd4, %rd3, %rd2; st.global.u32 [%rd4], 0;", true, false},
		{"generic, with a scaled index", "shl.b64 %rd3, %rd1, 2; add.s64 %rd4, %rd3, %rd2; { ld.u32 %r, [%rd4+4]; }", false, true},
		{"mad", "mad.lo.s64 %rd3, %rd2, 4, %rd1; atom.add.u32 %r, [%rd3], 1;", true, false},
		{"advanced in a loop", "mov.u64 %rd3, %rd1; L: st.global.u32 [%rd3], 0; add.s64 %rd3, %rd3, 4; @%p bra L;", true, false},
		{"either could be", "add.s64 %rd3, %rd1, %rd2; st.u32 [%rd3], 0;", false, false},
		{"an offset to a variable", "mov.u64 %rd3, table; add.s64 %rd4, %rd3, %rd1; st.global.u32 [%rd4], 0;", false, false},
		{"an offset to a loaded pointer", "ld.global.u64 %rd3, [%rd1]; add.s64 %rd4, %rd3, %rd2; st.u32 [%rd4], 0;", true, false},
		{"an offset to a rounded pointer", "and.b64 %rd3, %rd1, -16; add.s64 %rd4, %rd3, %rd2; st.u32 [%rd4], 0;", false, false},
		{"a shared address", "st.shared.u32 [%rd1], 0;", false, false},
	} {
		k := kernel(t, ".param .u64 a, .param .u64 b", load+tt.body)
		assert.Equal(t, []bool{tt.a, tt.b}, []bool{k.Params[0].Type.Kind == cxx.Pointer, k.Params[1].Type.Kind == cxx.Pointer}, tt.name)
	}
}
