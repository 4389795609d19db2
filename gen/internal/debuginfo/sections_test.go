package debuginfo

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const sample = `
.global .align 4
.b8 table[4];
	.file	2 "caf\303\251.cu", 17, 80
	.section	.debug_info
	{
.b32 $L__second+1
.b8 1,-1 // two bytes
.b16 0x102
.b64 table
	}
	.section .debug_str {
.b8 97,0
$L__second:
.b8 0
	}
`

func TestAssemble(t *testing.T) {
	sections, files, err := assemble(sample)
	require.NoError(t, err)
	assert.Equal(t, map[int]string{2: "café.cu"}, files)
	assert.Equal(t, map[string][]byte{".debug_info": {3, 0, 0, 0, 1, 255, 2, 1, 0, 0, 0, 0, 0, 0, 0, 0}, ".debug_str": {97, 0, 0}}, sections)

	_, _, err = assemble(".section .debug_info\n.b8 1x")
	assert.ErrorContains(t, err, "section .debug_info")
}

func FuzzAssemble(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, ptx string) {
		sections, _, _ := assemble(ptx)
		assert.LessOrEqual(t, len(sections[".debug_info"]), 8*len(ptx))
	})
}
