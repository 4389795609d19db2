package kernels

import "github.com/purecuda/purecuda/gpu"

// mandelbrot says where it fuses, since the count of steps depends on the last bit.
//
//purecuda:for px,py
func mandelbrot(px, py int, steps []int32, w int, scale float32, limit int) {
	cx, cy := gpu.FMA(float32(px), scale, -2), gpu.FMA(float32(py), scale, -1.25)
	var x, y float32
	n := 0
	for n < limit && gpu.FMA(x, x, y*y) <= 4 {
		x, y = gpu.FMA(x, x, gpu.FMA(-y, y, cx)), gpu.FMA(x+x, y, cy)
		n++
	}
	steps[py*w+px] = int32(n)
}

//purecuda:for i
func collatz(i int, steps []int32) {
	count := 0
	for n := i + 1; n != 1; count++ {
		if n%2 == 0 {
			n /= 2
		} else {
			n = 3*n + 1
		}
	}
	steps[i] = int32(count)
}

//purecuda:for i
func search(i int, places, keys, sorted []int32, n int) {
	low, high := 0, n
	for low < high {
		if mid := (low + high) / 2; sorted[mid] < keys[i] {
			low = mid + 1
		} else {
			high = mid
		}
	}
	places[i] = int32(low)
}
