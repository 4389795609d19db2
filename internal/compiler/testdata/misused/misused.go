// Package misused has bad directives and signatures. A comment that starts with "want" has a part of the message for its line.
package misused

import "github.com/purecuda/purecuda/gpu"

//purecuda:kernal // want did you mean kernel?
func a() {}

// purecuda:for i // want misspelt directive
func b(i int) {}

//purcuda:kernel // want misspelt directive
func c() {}

// purecuda: for the rest, this is a sentence, and the next is an example.
//
//	//purecuda:for i
func notMarked() {}

//purecuda:kernel // want marks no function

func d() {}

//purecuda:kernel // want marks no function
var e = func() {}

type t struct{}

//purecuda:kernel // want a method cannot be marked
func (t) f() {}

//purecuda:for j
func g(i int) {} // want parameter 1 must be j int

//purecuda:for i,j
func h(i int, j int32) {} // want parameter 2 must be j int

//purecuda:for i
func lost(i int) int { return i } // want its results would be lost

//purecuda:for i reduce=+
func nothing(i int) {} // want must have one result

//purecuda:for i reduce=min
func unordered(i int) complex64 { return 0 } // want reduce=min cannot combine results of type complex64

//purecuda:for i reduce=notMarked
func unmarked(i int) int { return 0 } // want reduce=notMarked cannot combine

//purecuda:for i reduce=+
func pointer(i int) *int { return nil } // want has pointers, and so cannot be reduced

//purecuda:for i
func thread(i int, t gpu.Thread) {} // want takes no gpu.Thread

//purecuda:kernel
func text(s string) {} // want parameter s: the type string has pointers

//purecuda:kernel
func nested(x [][]int) {} // want cannot hold the type []int

//purecuda:kernel
func view(x gpu.Matrix[*int]) {} // want cannot hold the type *int

//purecuda:kernel
func variadic(x ...int) {} // want cannot be variadic

//purecuda:kernel
func heavy(x [1024]int) {} // want its parameters take 8192 bytes

//purecuda:kernel shared=y
func noSuch(x []int) {} // want shared=y names no parameter

//purecuda:kernel shared=x
func byValue(x [4]int) {} // want must be a pointer

//purecuda:kernel shared=x,y
func twoSlices(x, y []int) {} // want only one shared parameter

//purecuda:kernel shared=x
func tooMuch(x *[1 << 16]byte) {} // want 65536 bytes of static shared memory

//purecuda:kernel // want is generic, and so needs types=
func generic[T any](x []T) {}

//purecuda:kernel types=int // want is not generic
func plain() {}

//purecuda:kernel types=int // want has 2 type parameters
func two[T, U any](x []T) {}

//purecuda:kernel types=int,bool // want bool does not satisfy
func constrained[T int](x []T) {}

//purecuda:kernel types=half.Float16 // want undefined: half
func notImported[T any](x []T) {}

//purecuda:kernel types=int} // want int} is not a type
func garbled[T any](x []T) {}

//purecuda:kernel name=ConstrainedInt // want would both be named ConstrainedInt
func clash() {}

//purecuda:operator
func lopsided(a int, b int8) int { return a } // want must be a func(a, b T) T

//purecuda:operator identity=zero
func noIdentity(a, b int) int { return a } // want identity=zero: undefined: zero

//purecuda:operator identity=notMarked
func badIdentity(a, b int) int { return a } // want must be a func() int

//purecuda:kernel
func broken() { missing() } // want undefined: missing
