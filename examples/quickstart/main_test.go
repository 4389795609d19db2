package main

import (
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
		var out strings.Builder
		require.NoError(t, run(&out, dev.Stream()))
		assert.Equal(t, `source, 2x3:
  1  2  3
  4  5  6
transposed and padded, 4x4:
  1  4  0  0
  2  5  0  0
  3  6  0  0
  0  0  0  0
`, out.String())
	})
}
