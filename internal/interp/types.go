package interp

import "github.com/purecuda/purecuda/internal/interp/ieee"

// dtype is the type in an instruction's name, such as the s32 of add.s32.
type dtype struct {
	name   string
	bits   int // of the whole value
	parts  int // 2 for packed types such as f16x2
	format ieee.Format
	integer
}

// integer describes the width and sign of a value, or of one part of it.
type integer struct {
	ones uint64 // every bit of the value
	sign uint64 // the sign bit, or 0 if it has none
}

// extend widens x to 64 bits.
func (n integer) extend(x uint64) uint64 { return (x&n.ones ^ n.sign) - n.sign }

// key maps x to a number whose unsigned order is the type's.
func (n integer) key(x uint64) uint64 { return x&n.ones ^ n.sign }

func (n integer) signed() bool { return n.sign != 0 }

func (n integer) lowest() int64 { return -int64(n.sign) }

func (n integer) highest() uint64 { return n.ones - n.sign }

// clamp returns the value of the type that is nearest to x.
func (n integer) clamp(x int64) uint64 {
	if x < 0 {
		return uint64(max(x, n.lowest()))
	}
	return min(uint64(x), n.highest())
}

func (t *dtype) size() int { return t.bits / 8 }

func (t *dtype) isFloat() bool { return t.format != ieee.Format{} }

var dtypes = map[string]*dtype{}

func newType(name string, bits, parts int, format ieee.Format) *dtype {
	t := &dtype{name: name, bits: bits, parts: parts, format: format}
	t.ones = 1<<(bits/parts) - 1
	if name[0] == 's' {
		t.sign = t.ones>>1 + 1
	}
	dtypes[name] = t
	return t
}

func newInteger(name string, bits int) *dtype { return newType(name, bits, 1, ieee.Format{}) }

var (
	pred           = newInteger("pred", 1)
	_, u8, s8      = newInteger("b8", 8), newInteger("u8", 8), newInteger("s8", 8)
	_, u16, s16    = newInteger("b16", 16), newInteger("u16", 16), newInteger("s16", 16)
	b32, u32, s32  = newInteger("b32", 32), newInteger("u32", 32), newInteger("s32", 32)
	b64, u64, s64  = newInteger("b64", 64), newInteger("u64", 64), newInteger("s64", 64)
	b128           = newInteger("b128", 128)
	_, _           = newType("u16x2", 32, 2, ieee.Format{}), newType("s16x2", 32, 2, ieee.Format{})
	_, _           = newType("e4m3x2", 16, 2, ieee.E4M3), newType("e5m2x2", 16, 2, ieee.E5M2)
	_, _           = newType("f16", 16, 1, ieee.F16), newType("f16x2", 32, 2, ieee.F16)
	_, _           = newType("bf16", 16, 1, ieee.BF16), newType("bf16x2", 32, 2, ieee.BF16)
	tf32, f32, f64 = newType("tf32", 32, 1, ieee.TF32), newType("f32", 32, 1, ieee.F32), newType("f64", 64, 1, ieee.F64)
)

// Sets of types, as decoder.dtype takes them.
const (
	bitTypes     = "b16 b32 b64 "
	signedTypes  = "s16 s32 s64 "
	integerTypes = "u16 u32 u64 " + signedTypes
	wordTypes    = "u32 u64 s32 s64 "
	packedTypes  = "u16x2 s16x2 "
	halfTypes    = "f16 f16x2 bf16 bf16x2 "
	floatTypes   = "f32 f64 " + halfTypes
	scalarTypes  = bitTypes + integerTypes + "f32 f64 "
	memoryTypes  = scalarTypes + "b8 u8 s8 b128 "
)

// eachPart applies a function on single values to every part of a packed type.
func eachPart(t *dtype, f func(a, b, c uint64) uint64) func(a, b, c uint64) uint64 {
	if t.parts == 1 {
		return f
	}
	half, ones := t.bits/2, t.ones
	return func(a, b, c uint64) uint64 { return f(a, b, c)&ones | f(a>>half, b>>half, c>>half)<<half }
}

func alignUp(n, align int) int { return (n + align - 1) &^ (align - 1) }
