// Package language has a kernel for each feature of Go. A test runs each as Go and as PTX, and compares the two.
package language

// Results is what a case computes from its two arguments.
type Results [16]uint64

// Cases lists every kernel of the package.
var Cases = []func(r *Results, a, b uint64){
	loopsAndSwitches, jumpIntoLoop, closures, methodValues, variablesAreFresh, rangeOverFunctions, iteratorThatGoesOn,
	generics, interfaces, errorValues, panics, deadCode, lenientUntilReached, structs,
	arrays, largeValues, largePhis, sliceOperations, slicesOfSlices, unsignedIndex, signedIndex,
	sliceBounds, arrayBounds, fullSliceBounds, shortSlice, nilPointers, assignmentOrder, readsFollowCalls,
	constantStrings, packageVariables, standardLibrary, atomics, unsafePointers, emptyTypes, int8s,
	uint8s, int16s, uint16s, int32s, uint32s, ints, uintptrs,
	signedShifts, float32s, float64s, conversionsForbidFusing, conversions, exactMath, complexNumbers,
	bitCounts, wideArithmetic,
}

func bit(x bool) uint64 {
	if x {
		return 1
	}
	return 0
}
