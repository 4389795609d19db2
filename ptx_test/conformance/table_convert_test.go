package conformance

import "strings"

const (
	allIntegers = "u8 s8 " + integers
	toInteger   = "(.rni|.rzi|.rmi|.rpi)"
)

var convertTable = table{"convert", 80, append(integerConversions(),
	forms("cvt(|.rni|.rzi|.rmi|.rpi)"+ftz+sat+".T.T d, a", "f32", "T T"),
	forms("cvt(|.rni|.rzi|.rmi|.rpi)"+sat+".T.T d, a", "f16 f64", "T T"),
	forms("cvt"+ftz+sat+".f32.T d, a", "f16", "f32 T"),
	forms("cvt"+sat+".f64.T d, a", "f16", "f64 T"),
	forms("cvt"+ftz+sat+".f64.T d, a", "f32", "f64 T"),
	forms("cvt"+rounding+ftz+sat+".f16.T d, a", "f32", "f16 T"),
	forms("cvt"+rounding+sat+".f16.T d, a", "f64", "f16 T"),
	forms("cvt"+rounding+ftz+sat+".f32.T d, a", "f64", "f32 T"),
	forms("cvt.f32.T d, a", "bf16", "f32 T"),
	forms("cvt(.rn|.rz)(.relu|.satfinite|.relu.satfinite).T.f32 d, a", "f16 bf16", "T f32"),
	forms("cvt(.rn|.rz).T.f32 d, a", "bf16", "T f32"),
	forms("cvt(.rn|.rz)(|.relu)(|.satfinite).T.f32 d, a, b", "f16x2 bf16x2", "T f32 f32"),
	forms("cvt.pack.sat.T.s32 d, a, b", "u16 s16", "b32 s32 s32"),
	forms("cvt.pack.sat.T.s32.b32 d, a, b, c", "u8 s8", "b32 s32 s32 b32"),
	// Registers wider than the types: the source is cut, the result extended.
	forms("cvt.T.(u8|s8|u16|s16|s32) d, a", "u8 s8 u16 s16 u32 s32", "b64 b64"),
	forms("cvt.rzi.T.f32 d, a", "u8 s8 u16 s16", "b32 f32"),
)}

// integerConversions are those from and to each integer type.
func integerConversions() []family {
	var families []family
	for n := range strings.FieldsSeq(allIntegers) {
		families = append(families,
			forms("cvt.T."+n+" d, a", allIntegers, "T "+n),
			forms("cvt.sat.T."+n+" d, a", narrowerThan[n], "T "+n),
			forms("cvt"+rounding+".T."+n+" d, a", "f16 f32 f64", "T "+n),
			forms("cvt.rn.sat.T."+n+" d, a", "f16 f32 f64", "T "+n),
			forms("cvt"+toInteger+"."+n+".T d, a", "f16 f32 f64", n+" T"),
			forms("cvt"+toInteger+".ftz."+n+".T d, a", "f32", n+" T"),
			forms("cvt.rni.sat."+n+".T d, a", "f16 f32 f64", n+" T"),
		)
	}
	return families
}

// narrowerThan lists the types that cannot hold every value of a type; PTX allows .sat only to those.
var narrowerThan = map[string]string{
	"u8":  "s8",
	"s8":  "u8 u16 u32 u64",
	"u16": "u8 s8 s16",
	"s16": "u8 s8 u16 u32 u64",
	"u32": "u8 s8 u16 s16 s32",
	"s32": "u8 s8 u16 s16 u32 u64",
	"u64": "u8 s8 u16 s16 u32 s32 s64",
	"s64": "u8 s8 u16 s16 u32 s32 u64",
}
