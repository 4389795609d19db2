package gokernels

import (
	"unsafe"

	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
	"github.com/purecuda/purecuda/internal/kernel/warp"
)

// Padded is 16 bytes, of which 2 are padding.
type Padded struct {
	On    bool
	Small int8
	Float float32
	Wide  uint64
}

// movePieces reverses 32 values through shared memory, once by each kind of load and store.
//
//purecuda:kernel block=32 minblocks=8 oneentry shared=tile types=uint8,[3]uint16,[2]float32,[24]uint8,[4]float64,Padded,[80]int32
func movePieces[T any](t gpu.Thread, tile *[32]T, dst *[3][32]T, src *[32]T) {
	i := t.Lane()
	intrinsic.Prefetch(&src[i])
	intrinsic.Store(&tile[i], intrinsic.LoadReadOnly(&src[i]))
	t.Sync()
	intrinsic.StoreStreaming(&dst[0][i], intrinsic.Load(&tile[31-i]))
	intrinsic.Store(&dst[1][i], intrinsic.LoadStreaming(&src[31-i]))
	intrinsic.StoreRelaxed(&dst[2][i], intrinsic.LoadRelaxed(&tile[31-i]))
}

// sumVectors adds to each of 32 bytes of elements those of the next lane, with all of them in registers.
//
//purecuda:kernel block=32 types=uint8,float64
func sumVectors[T uint8 | float64](t gpu.Thread, x []T) {
	var items [32]T
	per := 16 / int(unsafe.Sizeof(items[0]))
	mine := intrinsic.Cast[[2]intrinsic.Vector](&x[t.Lane()*2*per])
	*intrinsic.Cast[[2]intrinsic.Vector](&items) = intrinsic.Load(mine)
	for i := range 2 * per {
		items[i] += warp.ShuffleXor(t, items[i], 1)
		t.Sync()
	}
	intrinsic.Store(mine, *intrinsic.Cast[[2]intrinsic.Vector](&items))
}

// lookBack sums the numbers of the blocks before each, which pass the sum on in one piece with its flag, and
// writes its square after a fence. The last of state is the ticket.
//
//purecuda:kernel block=1
func lookBack(t gpu.Thread, state [][2]uint64, squares []uint64) {
	block := gpu.FetchAdd(&state[len(state)-1][0], 1)
	sum := block
	if block > 0 {
		before := intrinsic.LoadRelaxed(&state[block-1])
		for ; before[0] == 0; before = intrinsic.LoadRelaxed(&state[block-1]) {
			t.Yield()
		}
		intrinsic.Fence()
		sum += before[1]
		squares[block] = squares[block-1] + 2*block - 1
	}
	intrinsic.Fence()
	intrinsic.StoreRelaxed(&state[block], [2]uint64{1, sum})
}

//purecuda:kernel maxblock=32
func acrossLanes(t gpu.Thread, out *[32][8]uint32, keys []uint32) {
	i := t.Lane()
	intrinsic.Assume(len(keys) == 32)
	key, sum := keys[i], uint32(0)
	for j := range 4 {
		intrinsic.KeepRolled()
		sum += keys[j]
	}
	out[i] = [8]uint32{
		warp.Shuffle(t, key, 37), warp.ShuffleUp(t, key, 2), warp.ShuffleDown(t, key, 3), warp.ShuffleXor(t, key, 4),
		warp.Match(t, key, 3), intrinsic.Permute(0x03020100, 0x87868584, key), intrinsic.BitCast[uint32](float32(i)), sum,
	}
}
