// Package conformance holds the emulated GPU to the results of a real one. It
// has only tests.
//
// TestKernels runs the CUDA C++ in kernels/, as built by nvcc 12.1 and 13.0 with
// -O3, -use_fast_math, -lineinfo and -G, and kept gzipped in testdata/ptx.
// TestInstructions makes a kernel of each form in the instruction table
// (table_*_test.go) and runs it over the cross product of edge values and some
// seeded random ones. TestMatrixInstructions does the same for the tensor-core
// forms of table_matrix_test.go, on matrices that show layouts and rounding.
// TestKernels also runs what Triton makes of triton/generate.py.
//
// Every result must have the bits that a GPU gave, as kept in
// testdata/recordings. There are two exceptions, both in tolerance_test.go.
// Approximate instructions, and code built on them, may differ by the error
// that NVIDIA documents. Operands for which it promises no result are left out
// by a named rule.
//
// # Recording
//
// A result is filed under a hash of its PTX, launch shape and inputs, so a new
// or changed kernel or form fails until it is recorded. On a GPU of compute
// capability 9.0 or later, with a driver for CUDA 13.0, in this folder:
//
//	go generate # only if kernels/ or generate.sh changed
//	python3 triton/generate.py # only if it changed
//	go test -run TestRecord -record testdata/recordings
//
// -run TestRecord/NAME records only the suites that match. The binary that
// "go test -c" makes holds all it needs, for a machine without Go.
package conformance

//go:generate bash generate.sh
