package main

import "github.com/purecuda/purecuda/gpu"

// Outside this repository, the line is: go tool goptx
//go:generate go run github.com/purecuda/purecuda/cmd/goptx

// saxpy adds a times x to y.
//
//purecuda:for i
func saxpy(i int, y []float32, a float32, x []float32) { y[i] += a * x[i] }

// dot sums the products of x and y.
//
//purecuda:for i reduce=+
func dot(i int, x, y []float32) float32 { return x[i] * y[i] }

// Peak is a value and where it is.
type Peak struct {
	Value float32
	Index int32
}

//purecuda:operator
func higher(a, b Peak) Peak {
	if b.Value > a.Value {
		return b
	}
	return a
}

// findPeak finds the first of the largest elements of x.
//
//purecuda:for i reduce=higher
func findPeak(i int, x []float32) Peak { return Peak{x[i], int32(i)} }

// softmax turns each column of m into probabilities, with a block for each.
//
//purecuda:kernel block=128 shared=scratch
func softmax(t gpu.Thread, scratch *[32]float32, m gpu.Matrix[float32]) {
	x := m.Col(t.BlockIndex().X)
	top, sum := x[0], float32(0)
	for i := range t.BlockStride(len(x)) {
		top = max(top, x[i])
	}
	top = gpu.BlockReduce(t, scratch, top, func(a, b float32) float32 { return max(a, b) })
	for i := range t.BlockStride(len(x)) {
		x[i] = gpu.Exp(x[i] - top)
		sum += x[i]
	}
	sum = gpu.BlockReduce(t, scratch, sum, func(a, b float32) float32 { return a + b })
	for i := range t.BlockStride(len(x)) {
		x[i] /= sum
	}
}
