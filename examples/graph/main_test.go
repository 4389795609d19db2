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
		require.NoError(t, run(&out, dev))
		assert.Equal(t, `[1 2 3 4 5 6] -> [1 3 5 0 2 4 6 0]
[10 20 30 40 50 60] -> [10 30 50 0 20 40 60 0]
[1 2 3 4 5 6] -> [3 5 0 0 4 6 0 0]
`, out.String())
	})
}
