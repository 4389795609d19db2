package kernels

import "github.com/purecuda/purecuda/gpu"

// The matrices are n by n and column-major. For the tiled kernels, n is a multiple of the tile.

//purecuda:for i,j
func matmulNaive(i, j int, c, a, b []float32, n int) {
	var sum float32
	for k := range n {
		sum += a[k*n+i] * b[j*n+k]
	}
	c[j*n+i] = sum
}

//purecuda:kernel block=32,32 shared=as,bs
func matmulTiled(t gpu.Thread, as, bs *[32][32]float32, c, a, b []float32, n int) {
	at, global := t.ThreadIndex(), t.GlobalIndex()
	var sum float32
	for k0 := 0; k0 < n; k0 += 32 {
		as[at.Y][at.X] = a[(k0+at.Y)*n+global.X]
		bs[at.Y][at.X] = b[global.Y*n+k0+at.X]
		t.Sync()
		for k := range 32 {
			sum += as[k][at.X] * bs[at.Y][k]
		}
		t.Sync()
	}
	c[global.Y*n+global.X] = sum
}

// matmulRegisters gives each block 128 by 128 elements of c, and each thread 8 by 8 of those.
//
//purecuda:kernel block=256 shared=as,bs
func matmulRegisters(t gpu.Thread, as, bs *[8][128]float32, c, a, b []float32, n int) {
	id, row0, col0 := t.ThreadIndex().X, t.BlockIndex().X*128, t.BlockIndex().Y*128
	tx, ty := id%16, id/16
	var acc [8][8]float32
	for k0 := 0; k0 < n; k0 += 8 {
		for part := range 4 {
			as[id/128+2*part][id%128] = a[(k0+id/128+2*part)*n+row0+id%128]
			bs[id%8][id/8+32*part] = b[(col0+id/8+32*part)*n+k0+id%8]
		}
		t.Sync()
		for k := range 8 {
			for j := range 8 {
				for i := range 8 {
					acc[j][i] += as[k][tx+16*i] * bs[k][ty*8+j]
				}
			}
		}
		t.Sync()
	}
	for j := range 8 {
		for i := range 8 {
			c[(col0+ty*8+j)*n+row0+tx+16*i] = acc[j][i]
		}
	}
}

// The sparse matrix is in compressed rows.

//purecuda:for row
func spmvThread(row int, y []float32, starts, cols []int32, values, x []float32) {
	var sum float32
	for j := int(starts[row]); j < int(starts[row+1]); j++ {
		sum += values[j] * x[cols[j]]
	}
	y[row] = sum
}

//purecuda:kernel block=256
func spmvWarp(t gpu.Thread, y []float32, starts, cols []int32, values, x []float32, rows int) {
	row := t.GlobalIndex().X / 32
	if row >= rows {
		return
	}
	var sum float32
	for j := int(starts[row]) + t.Lane(); j < int(starts[row+1]); j += 32 {
		sum += values[j] * x[cols[j]]
	}
	if sum = gpu.WarpReduce(t, sum, add); t.Lane() == 0 {
		y[row] = sum
	}
}

type body struct{ X, Y, Z, Mass float32 }

//purecuda:for i
func nbody(i int, pull, bodies []body, n int) {
	var sum body
	own := bodies[i]
	for _, other := range bodies[:n] {
		dx, dy, dz := other.X-own.X, other.Y-own.Y, other.Z-own.Z
		r := gpu.Rsqrt(dx*dx + dy*dy + dz*dz + 0.01)
		f := other.Mass * r * r * r
		sum.X += f * dx
		sum.Y += f * dy
		sum.Z += f * dz
	}
	pull[i] = sum
}
