// Package kernels holds the Go side of the benchmark. kernels.cu has a kernel of the same name for each.
package kernels

import "github.com/purecuda/purecuda/gpu"

//purecuda:for i
func saxpy(i int, y []float32, a float32, x []float32) { y[i] += a * x[i] }

//purecuda:for i
func leakyRelu(i int, y, x []float32) {
	if x[i] > 0 {
		y[i] = x[i]
	} else {
		y[i] = 0.01 * x[i]
	}
}

//purecuda:for i
func gelu(i int, y, x []float32) {
	v := x[i]
	y[i] = 0.5 * v * (1 + gpu.Tanh(0.7978846*(v+0.044715*v*v*v)))
}

type pixel struct{ R, G, B, A uint8 }

//purecuda:for i
func gray(i int, dst []uint8, src []pixel) {
	p := src[i]
	dst[i] = uint8((299*int(p.R) + 587*int(p.G) + 114*int(p.B)) / 1000)
}

//purecuda:kernel block=32,8 shared=tile
func transpose(t gpu.Thread, tile *[32][33]float32, dst, src []float32, n int) {
	at, block := t.ThreadIndex(), t.BlockIndex()
	x, y := block.X*32+at.X, block.Y*32+at.Y
	for k := 0; k < 32; k += 8 {
		if x < n && y+k < n {
			tile[at.Y+k][at.X] = src[(y+k)*n+x]
		}
	}
	t.Sync()
	x, y = block.Y*32+at.X, block.X*32+at.Y
	for k := 0; k < 32; k += 8 {
		if x < n && y+k < n {
			dst[(y+k)*n+x] = tile[at.X][at.Y+k]
		}
	}
}
