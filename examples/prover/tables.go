package main

import (
	"github.com/consensys/gnark-crypto/field/babybear"
	"github.com/consensys/gnark-crypto/field/babybear/fft"
	"github.com/consensys/gnark-crypto/field/babybear/poseidon2"
)

// twiddleTable returns the factors of an NTT of size n with that root of unity.
// The stage that pairs rows h apart finds its h factors from index h on.
func twiddleTable(root babybear.Element, n int) []babybear.Element {
	table := make([]babybear.Element, n)
	for h := n / 2; h > 0; h /= 2 {
		fft.BuildExpTable(root, table[h:2*h])
		root.Square(&root)
	}
	return table
}

// scaleTable returns a factor for each coefficient, in bit-reversed order. It ends the inverse NTT over the domain,
// and shifts the polynomial to the coset.
func scaleTable(domain *fft.Domain) []babybear.Element {
	table := make(babybear.Vector, domain.Cardinality)
	fft.BuildExpTable(domain.FrMultiplicativeGen, table)
	table.ScalarMul(table, &domain.CardinalityInv)
	fft.BitReverse(table)
	return table
}

func poseidon2Constants() (c constants) {
	keys := poseidon2.GetDefaultParameters().RoundKeys
	for r := range fullRounds / 2 {
		c.full[r], c.full[fullRounds/2+r] = state(keys[r]), state(keys[fullRounds/2+partialRounds+r])
	}
	for r := range c.partial {
		c.partial[r] = keys[fullRounds/2+r][0]
	}
	// gnark-crypto does not export the diagonal, which is Plonky3's. Each entry is a number over a power of two.
	for i, entry := range [stateLen][2]int64{
		{-2, 0}, {1, 0}, {2, 0}, {1, 1}, {3, 0}, {4, 0}, {-1, 1}, {-3, 0},
		{-4, 0}, {1, 8}, {1, 2}, {1, 3}, {1, 27}, {-1, 8}, {-1, 4}, {-1, 27},
	} {
		d := &c.diagonal[i]
		d.SetInt64(entry[0]).Mul2ExpNegN(d, uint32(entry[1]))
	}
	return c
}
