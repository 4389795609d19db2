package interp

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPrintfAgreesWithAGPU(t *testing.T) {
	var d device
	var printed strings.Builder
	k, l := d.prepare(t, d.load(t, readFile(t, "printf.ptx")), "formats", 1, 1)
	l.Stdout = &printed
	_, err := k.Run(l)
	require.NoError(t, err)
	assert.Equal(t, readFile(t, "printf.txt"), printed.String())
}
