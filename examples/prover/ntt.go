package main

import (
	"github.com/consensys/gnark-crypto/field/babybear"

	"github.com/purecuda/purecuda/gpu"
)

// The trace stays row-major on the device: a column of a gpu.Matrix is a row of the trace. Neighbouring threads
// transform neighbouring polynomials, so every access is coalesced and they share their twiddle factors.
//
// Stage s of an NTT pairs the rows that differ in bit s. One pass does several stages in registers: a thread takes
// the rows that differ only in the bits from low up.
//
//	row:  | group >> low | k: passStages bits | group's low bits |
const (
	passStages = 4
	passRows   = 1 << passStages
)

// A pass is one read and one write of the matrix. It leaves out the stages before from and those from to on.
type pass struct{ low, from, to int32 }

func (p pass) has(bit int) bool { return p.from <= p.low+int32(bit) && p.low+int32(bit) < p.to }

func (p pass) row(group, k int) int {
	low := uint(p.low) % 32 // as a Go compiler does, goptx then knows that the shifts are in range
	return (group>>low<<passStages+k)<<low + group&(1<<low-1)
}

// twiddle returns the place in a table from twiddleTable of the factor for the pair whose first row is k.
func (p pass) twiddle(group, k, bit int) int {
	low := uint(p.low) % 32
	return (1<<bit+k&(1<<bit-1))<<low + group&(1<<low-1)
}

// pair returns the rows of butterfly i, which differ in that bit.
func pair(i, bit int) (a, b int) {
	a = i>>bit<<(bit+1) | i&(1<<bit-1)
	return a, a | 1<<bit
}

// difPass is a pass of a decimation in frequency, which leaves the rows in bit-reversed order.
//
//purecuda:for poly,group
func difPass(poly, group int, m gpu.Matrix[babybear.Element], twiddles []babybear.Element, p pass) {
	var x [passRows]babybear.Element
	for k := range x {
		x[k] = m.At(poly, p.row(group, k))
	}
	for bit := passStages - 1; bit >= 0; bit-- {
		if p.has(bit) {
			for i := range passRows / 2 {
				a, b := pair(i, bit)
				babybear.Butterfly(&x[a], &x[b])
				x[b].Mul(&x[b], &twiddles[p.twiddle(group, a, bit)])
			}
		}
	}
	for k := range x {
		m.Set(poly, p.row(group, k), x[k])
	}
}

// ditPass is a pass of a decimation in time, which takes the rows in bit-reversed order.
//
//purecuda:for poly,group
func ditPass(poly, group int, m gpu.Matrix[babybear.Element], twiddles []babybear.Element, p pass) {
	var x [passRows]babybear.Element
	for k := range x {
		x[k] = m.At(poly, p.row(group, k))
	}
	for bit := range passStages {
		if p.has(bit) {
			for i := range passRows / 2 {
				a, b := pair(i, bit)
				x[b].Mul(&x[b], &twiddles[p.twiddle(group, a, bit)])
				babybear.Butterfly(&x[a], &x[b])
			}
		}
	}
	for k := range x {
		m.Set(poly, p.row(group, k), x[k])
	}
}

// spread scales the coefficients, pads them with zeros to twice as many, and does stage 0 of their decimation in time.
// In bit-reversed order every other row is zero, so that stage only repeats each row.
//
//purecuda:for poly,row
func spread(poly, row int, dst, coefficients gpu.Matrix[babybear.Element], scales []babybear.Element) {
	c := coefficients.At(poly, row)
	c.Mul(&c, &scales[row])
	dst.Set(poly, 2*row, c)
	dst.Set(poly, 2*row+1, c)
}
