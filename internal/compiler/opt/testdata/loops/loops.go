// Package loops has kernels for the passes on loops and checks. The test runs each as Go and as PTX, with arguments
// that make counters wrap, indices leave their slices by one, and slices overlap.
package loops

import "github.com/purecuda/purecuda/gpu"

// Threads are kernels for one thread, and Indexed are `for` kernels.
var (
	Threads = []func(gpu.Thread, []int32, []int32, int, int, int){
		up, upInclusive, down, downInclusive, byThree, byStep, unsignedByStep, unsignedDown, lookAhead, counter32, counterUint32,
		affine, twoCounters, windows, gather, neighbours, conditional, earlyExit, nested, invariantLoad, ownPanic, wrappedSum,
		remainders, lengths, halving, carried, overSlice, withBarrier, tileEdge, filter,
	}
	Indexed = []func(int, []int32, []int32, int, int, int){
		stream, shifted, branchy, pairs, gathered, strided, divided, packed, longBranch, triples,
	}
)

//purecuda:kernel
func up(_ gpu.Thread, y, x []int32, a, b, c int) {
	for i := a; i < b; i++ {
		tick()
		y[0] = y[0]*3 + x[i-c]
	}
}

//purecuda:kernel
func upInclusive(_ gpu.Thread, y, x []int32, a, b, c int) {
	for i := a; i <= b; i++ {
		tick()
		y[i-a] += x[i+c]
	}
}

//purecuda:kernel
func down(_ gpu.Thread, y, x []int32, a, b, c int) {
	for i := b; i > a; i -= 2 {
		tick()
		y[b-i] = x[i-a] + int32(c)
	}
}

//purecuda:kernel
func downInclusive(_ gpu.Thread, y, x []int32, a, b, _ int) {
	for i := b; i >= a; i-- {
		tick()
		y[i-a] ^= x[b-i]
	}
}

//purecuda:kernel
func byThree(_ gpu.Thread, y, x []int32, a, b, _ int) {
	var sum int32
	for i := a; i < b; i += 3 {
		tick()
		sum = sum*3 + x[i-a+2]
	}
	y[0] = sum
}

//purecuda:kernel
func byStep(_ gpu.Thread, y, x []int32, a, b, c int) {
	var sum int32
	for i := a; i < b; i += c {
		tick()
		sum = sum*3 + x[i-a]
	}
	y[0] = sum
}

//purecuda:kernel
func unsignedByStep(_ gpu.Thread, y, x []int32, a, b, c int) {
	var sum int32
	for i := uint(a); i <= uint(b); i += uint(c) {
		tick()
		sum = sum*3 + x[i&7] + int32(i>>62)
	}
	y[0] = sum
}

//purecuda:kernel
func unsignedDown(_ gpu.Thread, y, x []int32, a, b, _ int) {
	for i := uint(b); i > uint(a); i -= 3 {
		tick()
		y[uint(b)-i] = x[i-uint(a)]
	}
}

//purecuda:kernel
func lookAhead(_ gpu.Thread, y, x []int32, a, b, _ int) {
	for i := a; i+3 < b; i += 2 {
		tick()
		y[i-a] = x[i-a+3] - x[i-a]
	}
}

//purecuda:kernel
func counter32(_ gpu.Thread, y, x []int32, a, b, c int) {
	var sum int32
	for i := int32(a); i < int32(b); i += int32(c) {
		tick()
		sum = sum*3 + x[int(i)-int(int32(a))]
	}
	y[0] = sum
}

//purecuda:kernel
func counterUint32(_ gpu.Thread, y, x []int32, a, b, _ int) {
	for i := uint32(a); i <= uint32(b); i++ {
		tick()
		y[int(i)-int(uint32(a))] += x[1]
	}
}

//purecuda:kernel
func affine(_ gpu.Thread, y, x []int32, a, b, c int) {
	var sum int32
	for i := range b - a {
		tick()
		sum = sum*3 + x[i*c+a&15]
	}
	y[0] = sum
}

//purecuda:kernel
func twoCounters(_ gpu.Thread, y, x []int32, a, b, c int) {
	j := len(x) / 2
	for i := a; i < b; i++ {
		tick()
		y[i-a] = x[j] + x[(i-a)<<62]
		j -= c
	}
}

//purecuda:kernel
func windows(_ gpu.Thread, y, x []int32, a, b, c int) {
	for i := range b - a {
		tick()
		w := x[2*i : i+c : len(x)]
		y[i] = int32(len(w)) + w[0]
	}
}

//purecuda:kernel
func gather(_ gpu.Thread, y, x []int32, a, b, c int) {
	var sum int32
	for i := a; i < b; i++ {
		tick()
		sum = sum*3 + y[int(x[i-a])+c]
		sum += x[:x[i-a]+1][1]
	}
	y[0] = sum
}

//purecuda:kernel
func neighbours(_ gpu.Thread, y, x []int32, a, b, c int) {
	y[2] = x[a] + x[a+2] + x[a-1] + x[a+1] + x[3] + x[5]
	y[c] = x[a*b] + x[a*b-c] + x[a*b+c] + x[a*b+1]
}

//purecuda:kernel
func conditional(_ gpu.Thread, y, x []int32, a, b, c int) {
	for i := range b - a {
		tick()
		if i > c {
			y[i] += x[i-c-1]
		} else if i != 0 && x[i] > 3 {
			y[i-1]--
		}
	}
}

//purecuda:kernel
func earlyExit(_ gpu.Thread, y, x []int32, a, b, c int) {
	i := a
	for ; i < b; i++ {
		tick()
		if int(x[i-a]) == c {
			break
		}
	}
	y[0] = int32(i)
}

//purecuda:kernel
func nested(_ gpu.Thread, y, x []int32, a, b, c int) {
	for i := range b - a {
		tick()
		for j := i; j < c; j++ {
			tick()
			v := x[i*c+j]
			y[i] += v
		}
	}
}

//purecuda:kernel
func invariantLoad(_ gpu.Thread, y, x []int32, a, b, c int) {
	for i := a; i < b; i++ {
		tick()
		y[i-a] = x[c] + 1
	}
}

//purecuda:kernel
func ownPanic(_ gpu.Thread, y, x []int32, a, b, c int) {
	for i := a; i < b; i++ {
		tick()
		if i+c < a {
			panic("before the start")
		}
		y[0] += x[0]
	}
}

//purecuda:kernel
func wrappedSum(_ gpu.Thread, y, x []int32, a, b, c int) {
	if a < b && a+1 <= b {
		y[0] = 1
	}
	if a+2 > a {
		y[1] = 2
	}
	if c >= 0 && c+5 < len(x) {
		y[2] = x[c+4]
	}
	if uint(c) < uint(b) && b <= len(x) {
		y[3] = x[c]
	}
}

//purecuda:kernel
func remainders(_ gpu.Thread, y, x []int32, a, b, c int) {
	y[0] = x[uint(a)%uint(len(x))] + x[b&(len(x)-1)] + x[min(max(c, 0), len(x)-1)]
	y[1] = x[a%len(x)] + int32(a/c) + int32(b%c) + int32(a/7) + int32(uint(b)%10)
}

//purecuda:kernel
func lengths(_ gpu.Thread, y, x []int32, a, b, c int) {
	part := x[a:b]
	for i, v := range part[c:] {
		y[i] = v + part[i]
	}
	copy(y[c:], part)
}

//purecuda:kernel
func halving(_ gpu.Thread, y, x []int32, a, b, c int) {
	for a < b {
		tick()
		if mid := (a + b) / 2; int(x[mid]) < c {
			a = mid + 1
		} else {
			b = mid
		}
	}
	y[0] = int32(a)
}

//purecuda:kernel
func carried(_ gpu.Thread, y, x []int32, a, b, c int) {
	p, q := c&3, 0
	for i := a; i < b; i++ {
		tick()
		p, q = q, p+q+int(x[q&7]&1)
		y[p&7] = int32(q >> 3)
	}
	y[p]++
}

//purecuda:for i
func stream(i int, y, x []int32, a, _, _ int) { y[i] += x[i] * int32(a) }

//purecuda:for i
func shifted(i int, y, x []int32, _, _, c int) { y[i] = x[i+c] - x[i+1] }

//purecuda:for i
func branchy(i int, y, x []int32, _, _, c int) {
	if int(x[i]) > c {
		y[i] = x[i]
	} else {
		y[i] = -1
	}
}

//purecuda:for i
func pairs(i int, y, x []int32, _, _, _ int) {
	y[2*i+1] = x[2*i] + 1
	y[2*i] = x[2*i+1] * 3
}

//purecuda:for i
func gathered(i int, y, x []int32, _, _, c int) { y[i] = x[int(x[i])+c] }

//purecuda:for i
func strided(i int, y, x []int32, _, _, c int) { y[i] = x[i*c] + x[3*i] }

//purecuda:for i
func divided(i int, y, x []int32, _, _, c int) { y[i] = x[i/c] + x[i%c] }

//purecuda:for i
func packed(i int, y, x []int32, _, _, _ int) {
	type fields struct {
		a uint8
		b int8
		c int16
	}
	v := gpu.Reinterpret[fields](x)[i]
	gpu.Reinterpret[[3]int16](y)[i] = [3]int16{v.c, int16(v.b) - 9, int16(v.a)}
}

//purecuda:for i
func longBranch(i int, y, x []int32, a, _, c int) {
	v := x[i]
	if int(v) > c+8 {
		v = x[v]/v + x[i]
	} else if v&1 == 0 {
		y[i] = 7
		v += int32(a)
	}
	y[i] += v
}

//purecuda:for i
func triples(i int, y, x []int32, _, _, c int) {
	v, w := gpu.Reinterpret[[3]uint8](x)[i], gpu.Reinterpret[[3]uint8](y)
	w[i] = [3]uint8{v[2] + w[i][1], v[0], v[1] + uint8(c)}
}

//purecuda:kernel
func overSlice(_ gpu.Thread, y, x []int32, _, _, c int) {
	for i, v := range x {
		y[i+c] = v + int32(i)
	}
}

//purecuda:kernel
func withBarrier(t gpu.Thread, y, x []int32, a, b, c int) {
	for i := a; i < b; i += 2 {
		tick()
		v := x[(i-a)*c]
		barrier(t)
		y[i-a] = v
	}
}

//purecuda:kernel
func tileEdge(_ gpu.Thread, y, x []int32, a, b, c int) {
	for k := range 4 {
		if a+k < b {
			v := x[(a+k)*c+b]
			y[k+c] = v
		}
	}
}

//purecuda:kernel
func filter(_ gpu.Thread, y, x []int32, a, b, c int) {
	var sum int32
	for k := range 6 {
		sum = sum*3 + x[min(a+k/2, 4)*c+min(b-k, 9)]
	}
	y[0] = sum
}
