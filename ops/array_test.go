package ops_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

func TestCopyArrayKeepsIndicesBetweenOrders(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		b := newFixture(t, dev)
		dst := testkit.Must(views.NewArray(b.buffer.Range(0, 6), views.ColMajor, 2, 3))
		require.NoError(t, ops.CopyArray(b.s, dst, b.array(10, 2, 3)))
		assert.Equal(t, []uint32{10, 13, 11, 14, 12, 15, 6}, testkit.Must(b.buffer.Range(0, 7).Download(b.s)))
	})
}

// A cache has room for three tokens in each of two heads. One step writes the second token of both.
func ExampleCopyArray() {
	s := must(driver.Default()).Stream()
	cache := must(views.NewArray(must(devmem.Alloc[int32](s, 12)), views.RowMajor, 2, 3, 2))
	token := must(views.NewArray(must(devmem.Upload(s, []int32{1, 2, 3, 4})), views.RowMajor, 2, 1, 2))
	check(ops.CopyArray(s, cache.Range(1, 1, 2), token))
	fmt.Println(must(cache.Download(s)))
	// Output: [0 0 1 2 0 0 0 0 3 4 0 0]
}

// This marks all tokens of a cache but the first of each head.
func ExampleFillArray() {
	s := must(driver.Default()).Stream()
	cache := must(views.NewArray(must(devmem.Alloc[int32](s, 12)), views.RowMajor, 2, 3, 2))
	check(ops.FillArray(s, cache.Range(1, 1, 3), 9))
	fmt.Println(must(cache.Download(s)))
	// Output: [0 0 9 9 9 9 0 0 9 9 9 9]
}
