package algotable

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/optable"
	"github.com/purecuda/purecuda/internal/optable/verify"
)

// outputsOf runs a plan on the CPU.
func outputsOf(t *testing.T, p *Plan) []byte {
	hostInputs, hostOutputs := make([]byte, p.InputBytes), make([]byte, p.OutputBytes)
	p.Fill(hostInputs)
	verify.Poison.Read(hostOutputs, 0)
	require.NoError(t, driver.CPU().Run(t.Context(), func(s *driver.Stream) error {
		outputs := devmem.MakeFrom(s, hostOutputs)
		require.NoError(t, p.Call(s, outputs, devmem.MakeFrom(s, hostInputs))())
		return outputs.CopyTo(s, hostOutputs)
	}))
	return hostOutputs
}

func TestCheckCatchesAWrongBit(t *testing.T) {
	seen := map[optable.Op]bool{}
	for number := range 150 {
		c, v := Random(number, 1, optable.Sizes{Min: 1 << 12, Max: 1 << 14})
		p, err := NewPlan(c, v)
		require.NoError(t, err)
		host := outputsOf(t, p)
		require.NoError(t, p.Check(host), "%+v %+v", c, v)
		seen[c.Op] = true

		// The highest byte of an element, and the bytes just outside each output.
		for _, o := range p.outputs {
			last := o.Start + o.Extent() - 1
			if c.Op == "compact" && o == p.outputs[0] { // whose end is not part of the result
				last = o.Start - 1
			}
			for _, at := range []int{o.Start - 1, last, o.Start + o.Extent()} {
				host[at] ^= 0x20
				assert.ErrorIs(t, p.Check(host), verify.ErrWrong, "byte %d of %+v %+v", at-o.Start, c, v)
				host[at] ^= 0x20
			}
		}
	}
	assert.Len(t, seen, len(table))
}
