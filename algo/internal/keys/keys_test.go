package keys_test

import (
	"cmp"
	"math"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/algo/internal/keys"
	"github.com/purecuda/purecuda/half"
)

func TestKeysOrderAsCompare(t *testing.T) {
	checkOrder[uint8](t, cmp.Compare[int8])
	checkOrder[uint16](t, cmp.Compare[uint16])
	checkOrder[uint32](t, cmp.Compare[int32])
	checkOrder[uint64](t, cmp.Compare[int])
	checkOrder[uint64](t, cmp.Compare[uint64])
	checkOrder[uint32](t, cmp.Compare[float32])
	checkOrder[uint64](t, cmp.Compare[float64])
	checkOrder[uint16](t, func(a, b half.Float16) int { return cmp.Compare(a.Float32(), b.Float32()) })
	checkOrder[uint16](t, func(a, b half.BFloat16) int { return cmp.Compare(a.Float32(), b.Float32()) })
}

// checkOrder compares all pairs of the bit patterns at and beside the zeros and the infinities.
func checkOrder[W keys.Word, T any](t *testing.T, compare func(a, b T) int) {
	t.Helper()
	var samples []W
	for _, bits := range []uint64{0, 0x7c00, 0x7f80, uint64(math.Float32bits(float32(math.Inf(1)))), math.Float64bits(math.Inf(1))} {
		for _, w := range []W{W(bits), W(bits) | ^(^W(0) >> 1)} {
			samples = append(samples, w-1, w, w+1)
		}
	}
	up, down := keys.OrderOf[T](false), keys.OrderOf[T](true)
	key := keys.Integer[W]
	if up.IsFloat() {
		key = keys.Float[W]
	}
	for _, a := range samples {
		require.Equal(t, []W{key(a, up), key(a, down)}, []W{keys.Of(a, up), keys.Of(a, down)})
		for _, b := range samples {
			x, y := *(*T)(unsafe.Pointer(&a)), *(*T)(unsafe.Pointer(&b))
			require.Equal(t, compare(x, y), cmp.Compare(key(a, up), key(b, up)), "%T %v and %v", x, x, y)
			require.Equal(t, compare(y, x), cmp.Compare(key(a, down), key(b, down)), "%T %v and %v, descending", x, x, y)
		}
	}
}
