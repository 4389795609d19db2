// Package radix sorts by digits of 8 bits. Each pass is stable, and moves the elements between dst and one spare copy.
//
// On a GPU it is Onesweep, by Adinets and Merrill (arXiv:2206.01784). A digit is a byte of the key, and its position
// is its place. The passes start at the lowest place, and each reads and writes an element once. The kernels are:
//
//	countDigits   how many keys have each digit, at all places
//	planPasses    where each digit's keys start, and which places need a pass
//	scatter       one pass, with a block for each tile of the input
//
// On the CPU the highest digit comes first: see [sorter].
package radix

//go:generate go run github.com/purecuda/purecuda/cmd/goptx -preload
