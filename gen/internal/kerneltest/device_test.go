package kerneltest

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/testing/testkit"
)

// onEach runs a test on the own stream of each device.
func onEach(t *testing.T, test func(t *testing.T, s *driver.Stream)) {
	t.Helper()
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) { test(t, dev.Stream()) })
}

// threads is a launch of one block.
func threads(n int) driver.LaunchConfig {
	return driver.LaunchConfig{Grid: driver.Dim3{X: 1}, Block: driver.Dim3{X: n}}
}

func upload[T any](t *testing.T, s *driver.Stream, values ...T) *devmem.Buffer[T] {
	t.Helper()
	return testkit.Upload(t, s, values)
}

// sequence is 0, 1, 2 and so on.
func sequence(n int) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = int32(i)
	}
	return values
}

func assertHolds[T any](t *testing.T, s *driver.Stream, mem devmem.Mem[T], want ...T) {
	t.Helper()
	got, err := devmem.SliceOf(mem).Download(s)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

// assertLogs checks that launch writes the parts one after the other, and no more.
func assertLogs(t *testing.T, s *driver.Stream, launch func(out devmem.Mem[int32]) error, parts ...[]int32) {
	t.Helper()
	const untouched = -99
	want := append(slices.Concat(parts...), untouched)
	out := upload(t, s, slices.Repeat([]int32{untouched}, len(want))...)
	require.NoError(t, launch(out))
	assertHolds(t, s, out, want...)
}
