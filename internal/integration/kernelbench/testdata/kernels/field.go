package kernels

import (
	"math/bits"

	"github.com/purecuda/purecuda/gpu"
)

// The BabyBear field, in Montgomery form.
const (
	prime        = 1<<31 - 1<<27 + 1
	primeInverse = prime - 2 // -1/prime modulo 2^32
)

func addMod(a, b uint32) uint32 {
	s := a + b
	if s >= prime {
		s -= prime
	}
	return s
}

func subMod(a, b uint32) uint32 { return addMod(a, prime-b) }

func mulMod(a, b uint32) uint32 {
	product := uint64(a) * uint64(b)
	return addMod(uint32((product+uint64(uint32(product)*primeInverse)*prime)>>32), 0)
}

// nttStage does one butterfly of the stage whose pairs are half apart.
//
//purecuda:for i
func nttStage(i int, x, twiddles []uint32, half int) {
	k := i % half
	j := i/half*2*half + k
	a, b := x[j], mulMod(x[j+half], twiddles[k])
	x[j], x[j+half] = addMod(a, b), subMod(a, b)
}

// nttShared does all the stages of a transform of 1,024 elements in each block.
//
//purecuda:kernel block=512 shared=s
func nttShared(t gpu.Thread, s *[1024]uint32, x, twiddles []uint32) {
	id, first := t.ThreadIndex().X, t.BlockIndex().X*1024
	s[id], s[id+512] = x[first+id], x[first+id+512]
	t.Sync()
	for half := 1; half < 1024; half *= 2 {
		k := id % half
		j := id/half*2*half + k
		a, b := s[j], mulMod(s[j+half], twiddles[half+k])
		s[j], s[j+half] = addMod(a, b), subMod(a, b)
		t.Sync()
	}
	x[first+id], x[first+id+512] = s[id], s[id+512]
}

func power7(x uint32) uint32 {
	x2 := mulMod(x, x)
	return mulMod(mulMod(x2, x2), mulMod(x2, x))
}

// mixFull is Poseidon2's external linear layer.
func mixFull(s *[16]uint32) {
	for i := 0; i < 16; i += 4 {
		a, b, c, d := s[i], s[i+1], s[i+2], s[i+3]
		sum := addMod(addMod(a, b), addMod(c, d))
		s[i], s[i+1] = addMod(addMod(sum, a), addMod(b, b)), addMod(addMod(sum, b), addMod(c, c))
		s[i+2], s[i+3] = addMod(addMod(sum, c), addMod(d, d)), addMod(addMod(sum, d), addMod(a, a))
	}
	var sums [4]uint32
	for i := range sums {
		sums[i] = addMod(addMod(s[i], s[i+4]), addMod(s[i+8], s[i+12]))
	}
	for i := range s {
		s[i] = addMod(s[i], sums[i%4])
	}
}

func fullRounds(s *[16]uint32, constants []uint32) {
	for round := range 4 {
		for i := range s {
			s[i] = power7(addMod(s[i], constants[16*round+i]))
		}
		mixFull(s)
	}
}

// poseidon2 has the rounds of that permutation at width 16. The caller gives 157 constants.
//
//purecuda:for i
func poseidon2(i int, states [][16]uint32, constants []uint32) {
	s := states[i]
	mixFull(&s)
	fullRounds(&s, constants)
	for round := range 13 {
		s[0] = power7(addMod(s[0], constants[128+round]))
		var sum uint32
		for _, x := range s {
			sum = addMod(sum, x)
		}
		for j := range s {
			s[j] = addMod(sum, mulMod(s[j], constants[141+j]))
		}
	}
	fullRounds(&s, constants[64:])
	states[i] = s
}

// An element is in the scalar field of the curve bn254, in Montgomery form.
type element [4]uint64

var modulus = element{0x43e1f593f0000001, 0x2833e84879b97091, 0xb85045b68181585d, 0x30644e72e131a029}

const modulusInverse = 0xc2e1f593efffffff

// mulAdd returns a*b + c + d.
func mulAdd(a, b, c, d uint64) (hi, lo uint64) {
	hi, lo = bits.Mul64(a, b)
	lo, carry := bits.Add64(lo, c, 0)
	hi, _ = bits.Add64(hi, 0, carry)
	lo, carry = bits.Add64(lo, d, 0)
	hi, _ = bits.Add64(hi, 0, carry)
	return hi, lo
}

func (z *element) mul(x, y *element) {
	var t, less element
	for i := range 4 {
		a, low := mulAdd(x[0], y[i], t[0], 0)
		m := low * modulusInverse
		c, _ := mulAdd(m, modulus[0], low, 0)
		for j := 1; j < 4; j++ {
			a, low = mulAdd(x[j], y[i], t[j], a)
			c, t[j-1] = mulAdd(m, modulus[j], low, c)
		}
		t[3] = a + c
	}
	var borrow uint64
	for i := range t {
		less[i], borrow = bits.Sub64(t[i], modulus[i], borrow)
	}
	if borrow == 0 {
		t = less
	}
	*z = t
}

//purecuda:for i
func fieldMul(i int, z, x, y []element) { z[i].mul(&x[i], &y[i]) }

//purecuda:for i
func fieldPower(i int, z, x []element, exponent uint32) {
	base := x[i]
	result := base
	for bit := bits.Len32(exponent) - 2; bit >= 0; bit-- {
		result.mul(&result, &result)
		if exponent>>bit&1 != 0 {
			result.mul(&result, &base)
		}
	}
	z[i] = result
}
