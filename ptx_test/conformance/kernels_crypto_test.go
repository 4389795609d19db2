package conformance

import (
	"crypto/sha256"
	"crypto/sha3"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"math/big"
	"math/bits"
	"slices"
)

func mulMod(a, b, m uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return bits.Rem64(hi, lo, m)
}

// nttTrial checks a transform of 256 points against the sums that define it.
func nttTrial[T uint32 | uint64](kernel string, p, generator uint64) trial {
	const n = 256
	modulus := new(big.Int).SetUint64(p)
	root := new(big.Int).Exp(new(big.Int).SetUint64(generator), new(big.Int).SetUint64((p-1)/n), modulus).Uint64()
	powers := []uint64{1}
	for i := range n {
		powers = append(powers, mulMod(powers[i], root, p))
	}
	x := randomInts[T](1, n)
	for i := range x {
		x[i] %= T(p)
	}
	want := generate(n, func(k int) T {
		var hi, lo, carry uint64
		for j, v := range x {
			lo, carry = bits.Add64(lo, mulMod(uint64(v), powers[j*k%n], p), 0)
			hi += carry
		}
		return T(bits.Rem64(hi, lo, p))
	})
	return launch(kernel, 1, n/2, inOut(x), T(root)).gives(want)
}

func nttTrials() []trial {
	return []trial{
		nttTrial[uint32]("ntt_babybear", 0x78000001, 31),
		nttTrial[uint64]("ntt_goldilocks", 0xffffffff00000001, 7),
	}
}

// limbs is a 256-bit number, least significant word first.
type limbs struct{ V [4]uint64 }

func limbsOf(x *big.Int) (l limbs) {
	for i := range l.V {
		word := new(big.Int).Rsh(x, uint(64*i))
		l.V[i] = word.And(word, new(big.Int).SetUint64(1<<64-1)).Uint64()
	}
	return l
}

func montgomeryTrials() []trial {
	const n = 64
	// The order of the BLS12-381 groups.
	p, _ := new(big.Int).SetString("73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001", 16)
	r := new(big.Int).Lsh(big.NewInt(1), 256)
	inv := -limbsOf(new(big.Int).ModInverse(p, r)).V[0]
	numbers := generate(n+1, func(i int) *big.Int {
		x := new(big.Int).SetBytes(randomInts[uint8](uint64(i), 32))
		if i < 6 {
			x.SetInt64([]int64{0, 1, -1, -1, 1<<32 - 1, -2}[i])
		}
		return x.Mod(x, p)
	})
	operands := generate(n+1, func(i int) limbs { return limbsOf(numbers[i]) })
	want := generate(n, func(i int) limbs {
		x := new(big.Int).Mul(numbers[i], numbers[i+1])
		return limbsOf(x.Mod(x.Mul(x, new(big.Int).ModInverse(r, p)), p))
	})
	const m = uint64(1<<61 - 1)
	a, b := randomInts[uint64](1, n), randomInts[uint64](2, n)
	return []trial{
		launch("montgomery_chains", 2, n/2, in(operands[:n]), in(operands[1:]), limbsOf(p), uint32(inv), out(32*n)).gives(want),
		launch("montgomery_int128", 2, n/2, in(operands[:n]), in(operands[1:]), limbsOf(p), inv, out(32*n)).gives(want),
		launch("mulmod_int128", 2, n/2, in(a), in(b), m, out(8*n)).gives(generate(n, func(i int) uint64 { return mulMod(a[i], b[i], m) })),
	}
}

func hashTrials() []trial {
	const n, size = 40, 51
	text := randomInts[uint8](1, n*size)
	hashes := func(kernel string, hash func([]byte) []byte) trial {
		var want []byte
		for message := range slices.Chunk(text, size) {
			want = append(want, hash(message)...)
		}
		return launch(kernel, 1, n, in(text), int32(size), out(len(want))).gives(want)
	}
	// The published BLAKE3 hash of no bytes.
	published, _ := hex.DecodeString("af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262")
	empty := launch("blake3", 1, 1, in(text), int32(0), out(32)).gives(published)
	empty.name = "blake3_empty"
	return []trial{
		hashes("sha256", func(m []byte) []byte { h := sha256.Sum256(m); return h[:] }),
		hashes("sha3_256", func(m []byte) []byte { h := sha3.Sum256(m); return h[:] }),
		hashes("crc32", func(m []byte) []byte { return binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(m)) }),
		launch("blake3", 1, n, in(text), int32(size), out(32*n)),
		empty,
	}
}
