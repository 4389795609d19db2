package views_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

func TestTaggedStoresItsTagsAfterTheData(t *testing.T) {
	union := Must(views.NewUnion(uint16(0), [3]byte{}, struct{}{}))
	require.Equal(t, 4, union.Size())
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		all, buffer, err := views.AllocTagged(s, union, 3)
		require.NoError(t, err)
		defer buffer.Free()
		assert.Equal(t, uint16(0), Must(all.At(s, 2)))

		require.NoError(t, all.CopyFrom(s, []any{[3]byte{1, 2, 3}, struct{}{}, struct{}{}}))
		require.NoError(t, all.Chunk(1, 2).Set(s, 0, uint16(0x504)))
		assert.Equal(t, []byte{1, 2, 3, 0, 4, 5, 0, 0, 0, 0, 0, 0, 1, 0, 2}, Must(buffer.Download(s)))
		got := make([]any, 3)
		require.NoError(t, all.CopyTo(s, got))
		assert.Equal(t, []any{[3]byte{1, 2, 3}, uint16(0x504), struct{}{}}, got)
		assert.Equal(t, "Tagged[uint16 [3]uint8 struct {}] 3 on "+dev.String(), all.String())

		Refused(t, all.CopyFrom(s, []any{uint16(9), uint16(9), 9}), devmem.ErrElemType, "value 2 has type int")
		Refused(t, all.ReadOnly().Set(s, 0, uint16(9)), devmem.ErrReadOnly)
		Refused(t, Err(all.At(s, 3)), devmem.ErrRange)
		Refused(t, all.Expect(2, 4, 1).Err(), devmem.ErrElemType, "[2 4 1]")
		assert.Equal(t, got[0], Must(all.Expect(2, 3, 1).At(s, 0)))
		require.NoError(t, all.Tags().Set(s, 1, 3))
		Refused(t, all.CopyTo(s, got), devmem.ErrRange, "element 1 has tag 3")
	})
}

func TestBadUnionsAreRefused(t *testing.T) {
	Refused(t, Err(views.NewUnion()), devmem.ErrRange, "1 to 256")
	Refused(t, Err(views.NewUnion(1, nil)), devmem.ErrElemType, "nil")
	Refused(t, Err(views.NewUnion(1, 2)), devmem.ErrElemType, "int is listed twice")
	Refused(t, Err(views.NewUnion("")), devmem.ErrElemType, "Go pointer")

	x, union := Alloc[byte](t, drivertest.NewGPU(t).Stream(), 11), Must(views.NewUnion(int32(0)))
	Refused(t, Err(views.NewTagged(x, union, 2)), devmem.ErrRange, "10 elements", "has 11")
	Refused(t, Err(views.NewTagged(x.Range(1, 11), union, 2)), devmem.ErrRange, "alignment")
	Refused(t, Err(views.NewTagged(x, views.Union{}, 11)), driver.ErrArgument, "NewUnion")
}
