package interp

import (
	"strings"

	"github.com/purecuda/purecuda/internal/ptx/interp/ieee"
	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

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

var floatFormats = map[string]ieee.Format{
	"e4m3": ieee.E4M3, "e5m2": ieee.E5M2, "f16": ieee.F16, "bf16": ieee.BF16, "tf32": ieee.TF32, "f32": ieee.F32, "f64": ieee.F64,
}

// dtypes holds every type, by name.
var dtypes = func() map[string]*dtype {
	all := map[string]*dtype{}
	for name := range strings.FieldsSeq(memoryTypes + packedTypes + halfTypes + "pred tf32 e4m3x2 e5m2x2") {
		all[name] = newType(name)
	}
	return all
}()

func newType(name string) *dtype {
	part, packed := strings.CutSuffix(name, "x2")
	t := &dtype{name: name, bits: 8 * syntax.TypeSize(name), parts: 1, format: floatFormats[part]}
	if packed {
		t.parts = 2
	}
	t.ones = 1<<(t.bits/t.parts) - 1
	if name[0] == 's' {
		t.sign = t.ones>>1 + 1
	}
	return t
}

var (
	pred, u8, b128 = dtypes["pred"], dtypes["u8"], dtypes["b128"]
	u16, s16       = dtypes["u16"], dtypes["s16"]
	b32, u32, s32  = dtypes["b32"], dtypes["u32"], dtypes["s32"]
	b64, u64, s64  = dtypes["b64"], dtypes["u64"], dtypes["s64"]
	tf32, f32, f64 = dtypes["tf32"], dtypes["f32"], dtypes["f64"]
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
