package emulated

import (
	"context"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/nccl/internal/link"
)

func TestDefaultTimeoutBoundsOnlyWaitsWithoutADeadline(t *testing.T) {
	defer func(old time.Duration) { defaultTimeout = old }(defaultTimeout)
	defaultTimeout = time.Millisecond
	join := func(ctx context.Context) error {
		id, err := Transport{}.NewID(nil)
		require.NoError(t, err)
		_, err = Transport{}.Join(ctx, nil, id, 1, 2)
		return err
	}
	err := join(t.Context())
	require.ErrorIs(t, err, link.ErrMismatch)
	assert.ErrorContains(t, err, "rank 0 of 2 has not joined: it did not come within 1ms")

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	assert.ErrorIs(t, join(ctx), context.DeadlineExceeded)
}

// reduced reduces one element from each rank.
func reduced[T any](t link.Type, op link.Op, terms ...T) (result T) {
	var blocks [][]byte
	for i := range terms {
		blocks = append(blocks, elem.BytesOf(&terms[i]))
	}
	reduce(t, op, elem.BytesOf(&result), blocks)
	return result
}

func TestReductionsAtTheEdges(t *testing.T) {
	assert.Equal(t, int8(-1), reduced[int8](link.Int8, link.Avg, -1, -2), "toward zero")
	assert.Equal(t, int8(0), reduced(link.Int8, link.Avg, make([]int8, 256)...), "more ranks than the type holds")
	assert.Equal(t, uint64(math.MaxUint64/2), reduced[uint64](link.Uint64, link.Avg, math.MaxUint64, 0))

	const half2048, halfOne, halfMax = 0x6800, 0x3c00, 0x7bff
	assert.Equal(t, uint16(half2048), reduced[uint16](link.Float16, link.Sum, half2048, halfOne, halfOne), "each sum is rounded")
	assert.Equal(t, uint16(halfMax), reduced[uint16](link.Float16, link.Avg, halfMax, halfMax), "the terms are scaled first")
	assert.Equal(t, 2.0, reduced(link.Float64, link.Max, math.NaN(), 2, math.NaN(), 1))
	assert.True(t, math.IsNaN(reduced(link.Float64, link.Sum, 1, math.NaN())))
}
