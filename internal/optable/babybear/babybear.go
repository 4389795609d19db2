// Package babybear has the product of the BabyBear field, with which the benchmarks time a user's operator.
package babybear

//go:generate go run ../../../cmd/goptx

// An Element x stands for x / 2^32 modulo the prime, which is Montgomery's form.
type Element = uint32

// Modulus is the prime, 15 * 2^27 + 1.
const Modulus = 0x78000001

func one() Element { return 1 << 32 % Modulus }

// mul multiplies two elements.
//
//purecuda:operator identity=one commutative
func mul(a, b Element) Element {
	const negativeInverse = Modulus - 2 // of the prime, modulo 2^32
	wide := uint64(a) * uint64(b)
	wide += uint64(uint32(wide)*negativeInverse) * Modulus
	high := uint32(wide >> 32)
	return min(high, high-Modulus)
}
