package interp

// opcodes holds the decoder of every instruction. A decoder takes the modifiers
// that it knows and binds the operands; a modifier left over refuses the kernel.
var opcodes map[string]func(*decoder) action

func init() { // not an initialiser, since decoding a call leads back here
	opcodes = map[string]func(*decoder) action{
		// op_integer.go, op_carry.go and op_float.go
		"add": numeric(decodeAddSub, decodeFloatArithmetic), "sub": numeric(decodeAddSub, decodeFloatArithmetic),
		"mul": numeric(decodeMul, decodeFloatArithmetic), "mad": numeric(decodeMad, decodeFloatArithmetic),
		"div": numeric(decodeDivRem, decodeFloatDiv), "rem": decodeDivRem,
		"min": numeric(decodeMinMax, decodeFloatMinMax), "max": numeric(decodeMinMax, decodeFloatMinMax),
		"abs": numeric(decodeAbsNeg, decodeFloatAbsNeg), "neg": numeric(decodeAbsNeg, decodeFloatAbsNeg),
		"mul24": decodeMul24, "mad24": decodeMul24, "sad": decodeSad,
		"addc": decodeCarryAddSub, "subc": decodeCarryAddSub, "madc": decodeCarryMad,
		"fma": decodeFloatArithmetic, "copysign": decodeCopysign,

		// op_function.go
		"rcp": decodeRcpSqrt, "sqrt": decodeRcpSqrt, "rsqrt": decodeApproximate, "sin": decodeApproximate,
		"cos": decodeApproximate, "lg2": decodeApproximate, "ex2": decodeApproximate, "tanh": decodeApproximate,

		// op_logic.go and op_bits.go
		"and": decodeLogic, "or": decodeLogic, "xor": decodeLogic, "not": decodeNot, "cnot": decodeCnot,
		"lop3": decodeLop3, "shl": decodeShl, "shr": decodeShr, "shf": decodeFunnelShift,
		"popc": decodeCount, "clz": decodeCount, "bfind": decodeBfind, "fns": decodeFns, "brev": decodeBrev,
		"bfe": decodeBfe, "bfi": decodeBfi, "bmsk": decodeBmsk, "szext": decodeSzext, "prmt": decodePrmt,

		// op_compare.go, op_convert.go and op_move.go
		"setp": decodeSetp, "set": decodeSet, "selp": decodeSelp, "slct": decodeSlct, "testp": decodeTestp,
		"cvt": decodeCvt, "mov": decodeMov, "cvta": decodeCvta, "isspacep": decodeIsspacep,

		// op_memory.go, op_atomic.go, op_async.go and op_mbarrier.go
		"ld": decodeLoad, "ldu": decodeLoad, "st": decodeStore, "prefetch": decodePrefetch, "prefetchu": decodePrefetch,
		"atom": decodeAtomic, "red": decodeAtomic, "membar": decodeFence, "fence": decodeFence,
		"cp": decodeCopyAsync, "mbarrier": decodeMbarrier, "createpolicy": decodeCreatePolicy,

		// op_barrier.go and op_warp.go
		"bar": decodeBarrier, "barrier": decodeBarrier, "shfl": decodeShuffle, "vote": decodeVote,
		"match": decodeMatch, "redux": decodeRedux, "elect": decodeElect, "activemask": decodeActivemask,

		// op_branch.go and op_call.go
		"bra": decodeBranch, "brx": decodeIndexedBranch, "exit": decodeExit, "trap": decodeTrap, "brkpt": decodeTrap,
		"nanosleep": decodeNanosleep, "call": decodeCall, "ret": decodeReturn,
		"alloca": decodeAlloca, "stacksave": decodeStackSave, "stackrestore": decodeStackRestore,

		// op_mma.go, op_wmma.go and op_matrix_move.go
		"mma": decodeMma, "wmma": decodeWmma, "ldmatrix": decodeMatrixTiles, "stmatrix": decodeMatrixTiles, "movmatrix": decodeMovmatrix,

		// op_simd.go
		"dp4a": decodeDot, "dp2a": decodeDot,
	}
	for name := range simdOperations {
		opcodes[name+"2"], opcodes[name+"4"] = decodeSIMD, decodeSIMD
	}
}

// numeric picks between an opcode's integer and floating-point forms.
func numeric(integer, float func(*decoder) action) func(*decoder) action {
	return func(d *decoder) action {
		if d.has(floatTypes) {
			return float(d)
		}
		return integer(d)
	}
}

func (d *decoder) is(op string) bool { return d.in.text.Op == op }
