package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
)

func TestRun(t *testing.T) {
	t.Setenv("PURECUDA_STRICT", "1")
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		for rows, height := range map[int]int{1: 1, 64: 64, 300: 512} {
			var out strings.Builder
			require.NoError(t, run(&out, dev.Stream(), rows, 500))
			assert.Equal(t, fmt.Sprintf("prepared %d steps as a %dx16 matrix on %v\nopened 500 rows, and all match the trace\n", rows, height, dev), out.String())
		}
		assert.ErrorContains(t, run(io.Discard, dev.Stream(), 0, 1), "-rows is 0")
	})
}

func TestCheck(t *testing.T) {
	// Of 3 steps padded to 4 rows, row 1 is step 2 and row 3 is padding.
	three := execute(3)
	opened := slices.Concat(three.steps[24:], three.sums[2][:], make([]base, 16))
	require.NoError(t, three.check(4, []uint32{1, 3}, opened))
	assert.ErrorContains(t, three.check(4, []uint32{2, 3}, opened), "row 2, which is step 1, is ")
	opened[31]++
	assert.ErrorContains(t, three.check(4, []uint32{1, 3}, opened), "row 3, which is step 3, is ")
}
