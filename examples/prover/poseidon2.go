package main

import (
	"github.com/consensys/gnark-crypto/field/babybear"

	"github.com/purecuda/purecuda/gpu"
)

// These are gnark-crypto's default parameters. Its own permutation allocates, so a kernel cannot call it.
const (
	stateLen      = 16
	digestLen     = stateLen / 2
	fullRounds    = 8
	partialRounds = 13
)

type (
	state  [stateLen]babybear.Element
	digest [digestLen]babybear.Element
)

// constants are those of the Poseidon2 permutation, https://eprint.iacr.org/2023/323.
type constants struct {
	full     [fullRounds]state
	partial  [partialRounds]babybear.Element
	diagonal state // of the internal matrix, less the matrix of ones
}

// sBox raises x to the seventh power.
func sBox(x *babybear.Element) {
	var square, cube babybear.Element
	square.Square(x)
	cube.Mul(&square, x)
	x.Square(&square).Mul(x, &cube)
}

// mixExternal multiplies each four elements by the circulant matrix (2 3 1 1), and then adds the sum of all fours to each.
func (x *state) mixExternal() {
	var sums [4]babybear.Element
	for at := 0; at < stateLen; at += 4 {
		in := [4]babybear.Element(x[at:])
		var pairs [4]babybear.Element
		for i := range pairs {
			pairs[i].Add(&in[i], &in[(i+1)%4])
		}
		var all babybear.Element
		all.Add(&pairs[0], &pairs[2])
		for i := range pairs {
			out := &x[at+i]
			out.Add(&all, &pairs[i]).Add(out, &in[(i+1)%4])
			sums[i].Add(&sums[i], out)
		}
	}
	for i := range x {
		x[i].Add(&x[i], &sums[i%4])
	}
}

func (x *state) mixInternal(diagonal *state) {
	var sum babybear.Element
	for i := range x {
		sum.Add(&sum, &x[i])
	}
	for i := range x {
		x[i].Mul(&x[i], &diagonal[i]).Add(&x[i], &sum)
	}
}

func (x *state) permute(c *constants) {
	x.mixExternal()
	for round := range c.full {
		if round == fullRounds/2 {
			for r := range c.partial {
				sBox(x[0].Add(&x[0], &c.partial[r]))
				x.mixInternal(&c.diagonal)
			}
		}
		for i := range x {
			sBox(x[i].Add(&x[i], &c.full[round][i]))
		}
		x.mixExternal()
	}
}

// compress is gnark-crypto's Compress: the second half of the permuted pair, plus right.
func compress(c *constants, left, right digest) digest {
	var x state
	for i := range digestLen {
		x[i], x[digestLen+i] = left[i], right[i]
	}
	x.permute(c)
	for i := range right {
		right[i].Add(&right[i], &x[digestLen+i])
	}
	return right
}

// hashRows hashes each row of the trace as gnark-crypto's Merkle-Damgård hasher does.
//
//purecuda:for row
func hashRows(row int, leaves []digest, m gpu.Matrix[babybear.Element], c *constants) {
	var h digest
	for rest := m.Col(row); len(rest) > 0; rest = rest[digestLen:] {
		h = compress(c, h, digest(rest))
	}
	leaves[row] = h
}

// hashPairs makes one level of a Merkle tree from the one below.
//
//purecuda:for i
func hashPairs(i int, parents, children []digest, c *constants) {
	parents[i] = compress(c, children[2*i], children[2*i+1])
}
