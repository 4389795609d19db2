package gokernels

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

var oneBlock = driver.LaunchConfig{Grid: driver.Dim3{X: 1}}

func checkPieces[T any](t *testing.T, s *driver.Stream, move func(*driver.Stream, driver.LaunchConfig, devmem.Mem[[32]T], devmem.Mem[T]) error, of func(i int) T) {
	var src [32]T
	for i := range src {
		src[i] = of(i)
	}
	dst := Alloc[[32]T](t, s, 3)
	require.NoError(t, move(s, oneBlock, dst, Upload(t, s, src[:])))
	slices.Reverse(src[:])
	assert.Equal(t, [][32]T{src, src, src}, Must(dst.Download(s)))
}

func TestLoadsAndStoresInPieces(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := Stream(t, dev)
		checkPieces(t, s, MovePiecesUint8, func(i int) uint8 { return uint8(255 - i) })
		checkPieces(t, s, MovePieces3Uint16, func(i int) [3]uint16 { return [3]uint16{1, uint16(-i), 3} })
		checkPieces(t, s, MovePieces2Float32, func(i int) [2]float32 { return [2]float32{float32(i), -1.5} })
		checkPieces(t, s, MovePieces24Uint8, func(i int) [24]uint8 { return [24]uint8{1, 200, 3, 4, 5, 23: uint8(i)} })
		checkPieces(t, s, MovePieces4Float64, func(i int) [4]float64 { return [4]float64{1, 2, float64(i) / 3, 4} })
		checkPieces(t, s, MovePiecesPadded, func(i int) Padded { return Padded{i%2 == 1, int8(-i), float32(i), 1<<40 + uint64(i)} })
		checkPieces(t, s, MovePieces80Int32, func(i int) [80]int32 { return [80]int32{-1, 2, 79: int32(i)} })
	})
}

func checkVectors[T uint8 | float64](t *testing.T, s *driver.Stream, sum func(*driver.Stream, driver.LaunchConfig, devmem.Mem[T]) error, perLane int) {
	host, want := make([]T, 32*perLane), make([]T, 32*perLane)
	for i := range host {
		host[i] = T(i * 7 % 251)
	}
	for i := range want {
		want[i] = host[i] + host[i^perLane]
	}
	x := Upload(t, s, host)
	require.NoError(t, sum(s, oneBlock, x))
	assert.Equal(t, want, Must(x.Download(s)))
}

func TestElementsOfVectors(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		checkVectors(t, Stream(t, dev), SumVectorsUint8, 32)
		checkVectors(t, Stream(t, dev), SumVectorsFloat64, 4)
	})
}

func TestRelaxedAccessesAndFences(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		const blocks = 50
		s := Stream(t, dev)
		state, squares := Upload(t, s, make([][2]uint64, blocks+1)), Upload(t, s, make([]uint64, blocks))
		require.NoError(t, LookBack(s, driver.LaunchConfig{Grid: driver.Dim3{X: blocks}}, state, squares))
		sums := Must(state.Download(s))
		for i, square := range Must(squares.Download(s)) {
			assert.Equal(t, []uint64{uint64(i * i), uint64(i * (i + 1) / 2)}, []uint64{square, sums[i][1]})
		}
	})
}

func TestAcrossLanes(t *testing.T) {
	keys, r := make([]uint32, 32), rand.New(rand.NewPCG(1, 2))
	for i := range keys {
		keys[i] = r.Uint32()
	}
	want := make([][8]uint32, 32)
	for i, key := range keys {
		want[i] = [8]uint32{keys[5], key, key, keys[i^4], 6: math.Float32bits(float32(i)), 7: keys[0] + keys[1] + keys[2] + keys[3]}
		if i >= 2 {
			want[i][1] = keys[i-2]
		}
		if i+3 < 32 {
			want[i][2] = keys[i+3]
		}
		for lane, other := range keys {
			if other%8 == key%8 {
				want[i][4] |= 1 << lane
			}
		}
		for b := range 4 {
			want[i][5] |= []uint32{0, 1, 2, 3, 0x84, 0x85, 0x86, 0x87}[key>>(4*b)%8] << (8 * b)
		}
	}
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := Stream(t, dev)
		out := Alloc[[8]uint32](t, s, 32)
		cfg := driver.LaunchConfig{Grid: driver.Dim3{X: 1}, Block: driver.Dim3{X: 33}}
		require.ErrorContains(t, AcrossLanes(s, cfg, out, Upload(t, s, keys)), "33 threads, but the kernel takes at most 32")
		cfg.Block.X = 32
		require.NoError(t, AcrossLanes(s, cfg, out, Upload(t, s, keys)))
		assert.Equal(t, want, Must(out.Download(s)))
	})
}

func TestInstructionsOfIntrinsics(t *testing.T) {
	for kernel, instructions := range map[string][]string{
		"move_pieces_padded": {".minnctapersm 8", "prefetch.global.L2", "ld.global.nc.v4", "ld.global.cs.v4", "st.global.cs.v4", "st.shared.v4", "st.volatile.global.v2.u64"},
		"sum_vectors_uint8":  {"ld.global.v4", "st.global.v4", "shfl.sync.bfly"},
		"across_lanes":       {".maxntid 32", "shfl.sync.up", "shfl.sync.down", "prmt", "nounroll"},
	} {
		ptx := string(Must(os.ReadFile("goptx_" + kernel + ".ptx")))
		assert.NotContains(t, ptx, ".local", kernel)
		for _, instruction := range instructions {
			assert.Contains(t, ptx, instruction, kernel)
		}
	}
}
