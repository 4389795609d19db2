package conformance

// libm lists the functions with their operand counts, and the errors in ulps
// that the CUDA programming guide gives for single and double precision. It is
// 0, the same bits, where a function is exact or uses no approximate instruction.
var libm = []struct {
	name           string
	operands       int
	single, double uint64
}{
	{"sqrt", 1, 0, 0}, {"rsqrt", 1, 2, 1}, {"cbrt", 1, 1, 1},
	{"exp", 1, 2, 0}, {"exp2", 1, 2, 0}, {"exp10", 1, 2, 0}, {"expm1", 1, 1, 0},
	{"log", 1, 0, 1}, {"log2", 1, 0, 1}, {"log10", 1, 0, 1}, {"log1p", 1, 0, 1},
	{"sin", 1, 0, 0}, {"cos", 1, 0, 0}, {"tan", 1, 4, 2}, {"sinpi", 1, 0, 0},
	{"asin", 1, 2, 2}, {"acos", 1, 2, 2}, {"atan", 1, 2, 2},
	{"sinh", 1, 3, 0}, {"cosh", 1, 2, 1}, {"tanh", 1, 2, 1}, {"asinh", 1, 3, 3},
	{"erf", 1, 2, 2}, {"erfc", 1, 4, 5}, {"erfinv", 1, 2, 5}, {"lgamma", 1, 6, 4}, {"tgamma", 1, 5, 10},
	{"round", 1, 0, 0}, {"rint", 1, 0, 0}, {"logb", 1, 0, 0},
	{"pow", 2, 4, 2}, {"atan2", 2, 0, 0}, {"hypot", 2, 0, 2},
	{"fmod", 2, 0, 0}, {"remainder", 2, 0, 0}, {"nextafter", 2, 0, 0}, {"fdim", 2, 0, 0},
}

func call(name, typ string, operands int, t tolerance) trial {
	signature := typ
	for range operands {
		signature += " " + typ
	}
	tr := signatureOf(signature).trial("call_" + name)
	tr.tolerance = t
	return tr
}

func ulpsOrExact(n uint64) tolerance {
	if n == 0 {
		return nil
	}
	return ulps(n)
}

func libm32Trials() []trial {
	return generate(len(libm), func(i int) trial {
		return call(libm[i].name+"f", "f32", libm[i].operands, ulpsOrExact(libm[i].single))
	})
}

func libm64Trials() []trial {
	return generate(len(libm), func(i int) trial {
		return call(libm[i].name, "f64", libm[i].operands, ulpsOrExact(libm[i].double))
	})
}

// Where a call is one approximate instruction, it has that instruction's error.
func fastmathTrials() []trial {
	angle := func(name string) trial {
		tr := call(name, "f32", 1, sinError)
		tr.undefined = angleOutOfRange
		return tr
	}
	return []trial{
		call("sqrtf", "f32", 1, relative(-23)),
		call("rsqrtf", "f32", 1, relative(-22.9)),
		call("expf", "f32", 1, ulps(2)),
		call("exp10f", "f32", 1, ulps(2)),
		call("logf", "f32", 1, between(0.5, 2, absolute(-21.41), ulps(3))),
		call("log2f", "f32", 1, lg2Error),
		angle("sinf"),
		angle("cosf"),
		call("erff", "f32", 1, ulps(2)),
		call("atanf", "f32", 1, ulps(2)),
		call("roundf", "f32", 1, nil),
		call("floorf", "f32", 1, nil),
		call("fdividef", "f32", 2, ulps(2)),
		call("fdimf", "f32", 2, nil),
	}
}
