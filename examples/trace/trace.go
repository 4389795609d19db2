package main

import (
	"fmt"
	"math/bits"
	"slices"
)

const (
	modulus   = 15<<27 + 1 // the BabyBear prime
	registers = 12         // in the machine
	limbs     = 4          // the degree of the extension field
)

type (
	base      uint32
	extension [limbs]base
)

func add(a, b base) base { return (a + b) % modulus }
func mul(a, b base) base { return base(uint64(a) * uint64(b) % modulus) }

// A trace is the record of a run.
type trace struct {
	steps []base      // the registers at each step, row-major
	sums  []extension // a running sum of register 0 times a challenge, as a lookup argument has
}

// execute runs a machine in which each register is multiplied by its neighbour, and then increased by one.
func execute(rows int) trace {
	challenge := extension{31415926, 27182818, 16180339, 14142135}
	state := [registers]base{2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37}
	t := trace{steps: make([]base, 0, rows*registers), sums: make([]extension, 0, rows)}
	var sum extension
	for range rows {
		for k := range sum {
			sum[k] = add(sum[k], mul(state[0], challenge[k]))
		}
		t.steps, t.sums = append(t.steps, state[:]...), append(t.sums, sum)
		for r, value := range state {
			state[r] = add(mul(value, state[(r+1)%registers]), 1)
		}
	}
	return t
}

// check compares the opened rows of a committed matrix of that height with the trace.
func (t trace) check(height int, indices []uint32, opened []base) error {
	const width = registers + limbs
	for k, index := range indices {
		step := int(bits.Reverse32(index) >> (32 - bits.TrailingZeros(uint(height))))
		want := make([]base, width) // padding, unless the machine got that far
		if step < len(t.sums) {
			want = slices.Concat(t.steps[step*registers:][:registers], t.sums[step][:])
		}
		if got := opened[k*width:][:width]; !slices.Equal(got, want) {
			return fmt.Errorf("row %d, which is step %d, is %v, want %v", index, step, got, want)
		}
	}
	return nil
}
